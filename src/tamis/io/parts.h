// A table that is saved as several files.
#pragma once

#include <vector>

#include "tamis/io/read.h"

namespace tamis {

// The tables in a folder and in its folders named like year=2024, or the files that a pattern such as *.csv matches;
// with part-2 before part-10. Empty for any other path.
std::vector<std::filesystem::path> find_parts(const std::filesystem::path& path);

// Their rows, end to end. They must have the same columns, in any order. Those folders' names give more columns.
std::unique_ptr<Source> open_parts(const std::filesystem::path& path, std::vector<std::filesystem::path> parts,
                                   const ReadOptions& options);

}  // namespace tamis
