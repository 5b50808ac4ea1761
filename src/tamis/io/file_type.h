// What a file is, by its name and by its first bytes.
#pragma once

#include <filesystem>
#include <optional>

#include "tamis/io/read.h"

namespace tamis {

// The format that a file's extension names, under any .gz, .zst or .bz2.
std::optional<Format> named_format(const std::filesystem::path& name);

// The format of the file at `path`, which is called `name`. If the name gives none, the bytes decide. If they
// contradict it, or are no table's, the error says what the file is.
Format find_format(const std::filesystem::path& path, const std::filesystem::path& name);

}  // namespace tamis
