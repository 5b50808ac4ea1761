// Where a quoted cell ends. Cutting text into blocks and splitting it into cells both go by this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tamis/io/csv/cell_syntax.h"

namespace tamis {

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
