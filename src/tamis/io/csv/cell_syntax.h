#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tamis/io/read.h"

namespace tamis {

struct CellSyntax {
  char separator = ',';  // A space stands for runs of spaces and tabs.
  Quotes quotes = Quotes::automatic;

  bool parts_cells(char c) const { return c == separator || c == '\n' || c == '\r' || (separator == ' ' && c == '\t'); }
  // Spaces and tabs may stand around a quoted cell, unless they separate cells.
  bool is_padding(char c) const { return (c == ' ' || c == '\t') && !parts_cells(c); }
};

// The first separator or line end from `at` on, eight bytes at a time.
inline std::size_t find_end_of_cell(std::string_view text, std::size_t at, CellSyntax syntax) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; std::endian::native == std::endian::little && syntax.separator != ' ' && at + 8 <= text.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[at], sizeof word);
    const auto zeros_of = [&](char wanted) {
      const std::uint64_t rest = word ^ kOnes * static_cast<unsigned char>(wanted);
      return (rest - kOnes) & ~rest;
    };
    const std::uint64_t marks = (zeros_of(syntax.separator) | zeros_of('\n') | zeros_of('\r')) & 0x80 * kOnes;
    if (marks != 0) return at + static_cast<std::size_t>(std::countr_zero(marks)) / 8;
  }
  while (at < text.size() && !syntax.parts_cells(text[at])) ++at;
  return at;
}

}  // namespace tamis
