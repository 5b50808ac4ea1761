#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tamis {

// The whole of a small file, without a byte order mark. One of more than `limit` bytes is an error.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Fails with the cause unless `path` is something that can be read as a file.
void check_is_file(const std::filesystem::path& path);

}  // namespace tamis
