// A spreadsheet runs a CSV cell that starts with =, +, - or @ as a formula. Tamis writes such text after an apostrophe,
// and takes the apostrophe off when it reads.
#pragma once

#include <string_view>

namespace tamis {

// Text that already starts with apostrophes gets one more, so that reading undoes writing exactly.
inline bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  if (first == std::string_view::npos || std::string_view("=+-@\t\r").find(text[first]) == std::string_view::npos)
    return false;
  // A lone dash, or a negative number, is harmless.
  return text[0] != '-' || text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

inline std::string_view without_guard(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell.substr(1)) ? cell.substr(1) : cell;
}

}  // namespace tamis
