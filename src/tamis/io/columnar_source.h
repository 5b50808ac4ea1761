#pragma once

#include <filesystem>
#include <memory>

#include "tamis/io/read.h"

namespace tamis {

// Opens a Parquet or Arrow file. All other reading works without Arrow's library, which must not be loaded beside
// another version of itself. So tamis::io defines this with that library, and the Python module with the user's
// pyarrow.
std::unique_ptr<Source> open_columnar_source(const std::filesystem::path& path, Format format);

}  // namespace tamis
