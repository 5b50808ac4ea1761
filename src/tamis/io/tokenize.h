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
  GapRows gap_rows = GapRows::drop;
};

// What became of a block's lines that are no ordinary rows.
struct BlockNotes {
  Findings skipped;
  std::size_t gap_rows = 0;  // Those with rows below them, whether they were kept or not.
  std::size_t first_gap_line = 0;
  std::size_t trailing_gap_rows = 0;  // Left out, at the end of the table.
  std::size_t empty_lines = 0;
};

// A block's rows as columns of text, with their lines. Empty lines go, as do repeats of the header and, at the end of
// the table, notes and a labelled row of totals. A row of the wrong length is an error.
Batch tokenize(const Block& block, const TextRules& rules, BlockNotes& notes);

}  // namespace tamis
