// Plain text, a line at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tamis/table/source.h"

namespace tamis {

// Without their line ends, of any style.
std::vector<std::string_view> split_lines(std::string_view rest);

// A table of one column, with a row for each line. An empty `encoding` is UTF-8.
std::unique_ptr<Source> open_lines(const std::filesystem::path& path, const std::string& encoding);

// The lines of a UTF-8 file that are not blank, trimmed. An error names the file.
std::vector<std::string> read_word_list(const std::filesystem::path& path);

}  // namespace tamis
