// A spreadsheet runs a CSV cell that starts with =, +, - or @ as a formula. Tamis writes such text after an apostrophe,
// and takes the apostrophe off when it reads.
#pragma once

#include <charconv>
#include <string_view>

namespace tamis {

inline bool starts_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

// Text that already starts with apostrophes gets one more, so that reading undoes writing exactly.
inline bool needs_guard(std::string_view text) {
  if (!starts_like_formula(text)) return false;
  // Signs alone, as in the grades + and --, are harmless. So is a negative number.
  if (text.find_first_not_of("+-") == std::string_view::npos) return false;
  double number = 0;
  const char* const start = &text.front();
  const char* const end = start + text.size();
  return text[0] != '-' || std::from_chars(start, end, number).ptr != end;
}

inline std::string_view without_apostrophe(std::string_view cell) {
  return cell.starts_with('\'') && starts_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

// Other programs write ="00123" to keep a spreadsheet from taking a code for a number.
inline std::string_view without_guard(std::string_view cell) {
  if (cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1) return cell.substr(2, cell.size() - 3);
  return without_apostrophe(cell);
}

}  // namespace tamis
