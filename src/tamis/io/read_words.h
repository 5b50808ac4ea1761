// The options for reading, as a user gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tamis/io/read.h"

namespace tamis {

struct ReadWords {
  std::string encoding;
  std::string sheet;
  std::vector<std::string> names;
  std::string quotes = "auto";
  std::string bad_rows = "refuse";
  std::optional<std::string> separator;
  std::optional<std::string> header_row;
  std::optional<std::string> first_row;
  std::optional<std::string> last_row;
  bool no_header = false;
};

ReadOptions parse_reading(const ReadWords& words);

}  // namespace tamis
