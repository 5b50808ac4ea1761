// The files of SAS, SPSS and Stata, by ReadStat. They are read whole.
#pragma once

#include <filesystem>
#include <memory>

#include "tamis/io/read.h"

namespace tamis {

// A column whose values have labels is a category of those labels. SAS keeps them in a catalogue, which is looked for
// beside the file. Values that the file calls missing are gaps.
std::unique_ptr<Source> open_statistical(const std::filesystem::path& path, Format format, const ReadOptions& options);

}  // namespace tamis
