// Works out, from a text's first lines, how cells are separated and where the header and the rows are.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/io/csv/quotes.h"
#include "tamis/io/read.h"

namespace tamis {

struct TextLayout {
  CellSyntax syntax;
  std::vector<std::string> header;  // As written; empty without one.
  std::vector<std::string> names;   // Distinct, and made up where the header has none.
  std::vector<std::size_t> unnamed;
  std::size_t fewest_cells = 0;     // A row may lack the cells after these, which belong to trailing separators.
  std::size_t usual_cells = 0;      // What most rows have, trailing separators included.
  bool starts_with_values = false;  // The first column holds numbers or dates.
  std::size_t data_offset = 0;
  std::size_t data_line = 1;
  Findings findings;
};

// `text` is the start of the text, or all of it. Where a line could be a header or data, the error names the line and
// the flags that settle it.
TextLayout find_layout(std::string_view text, bool is_whole, const ReadOptions& options, bool is_sheet);

}  // namespace tamis
