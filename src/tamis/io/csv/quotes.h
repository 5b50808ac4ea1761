// Where a cell ends. Cutting text into blocks and splitting it into cells both go by this.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tamis/io/read.h"
#include "tamis/table/levels.h"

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
    const auto word = load_bytes<std::uint64_t>(&text[at]);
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

// The offset of the next quote from `offset` on that starts a cell, padding aside, or npos. Any other quote is an
// ordinary character.
std::size_t find_opening_quote(std::string_view text, std::size_t offset, CellSyntax syntax);

enum class Quoting : std::uint8_t {
  doubled,      // "a 5"" nail", as RFC 4180 has it.
  backslashed,  // "a 5\" nail", as Spark writes it.
  literal,      // "Rain" played live: the cell is not quoted at all.
  unclosed,
};

struct QuotedCell {
  Quoting quoting;
  std::size_t closing;  // The offset of its last quote; for a literal one, of its first.
};

// RFC 4180's reading, unless that fails or runs into the next line and another does not. If `is_cut`, more text
// follows.
QuotedCell read_quoted(std::string_view text, std::size_t opening, CellSyntax syntax, bool is_cut = false);

// What lies between a cell's quotes, with its escapes undone.
std::string unescape(std::string_view inside, Quoting quoting);

}  // namespace tamis
