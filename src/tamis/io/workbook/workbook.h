#pragma once

#include <filesystem>
#include <memory>

#include "tamis/io/read.h"

namespace tamis {

// One sheet of an .xlsx workbook: the one that the options name, or else the first visible one with anything in it. Its
// cells take the same way as those of a CSV file, so titles, totals and numbers kept as text are treated alike.
std::unique_ptr<Source> open_sheet(const std::filesystem::path& path, ReadOptions options);

}  // namespace tamis
