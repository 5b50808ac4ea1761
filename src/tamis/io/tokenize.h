#pragma once

#include <cstddef>
#include <optional>

#include "tamis/io/blocks.h"
#include "tamis/io/layout.h"

namespace tamis {

struct TextRules {
  TextLayout layout;
  std::optional<std::size_t> last_line;
  bool is_sheet = false;  // Made from a workbook: lines are its rows, and no cell is guarded against formulas.
};

// A block's rows as columns of text, with their lines. Empty rows go, as do repeats of the header and, at the end of
// the table, notes and a labelled row of totals; those are noted in `findings`. A row of the wrong length is an error.
Batch tokenize(const Block& block, const TextRules& rules, Findings& findings);

}  // namespace tamis
