#pragma once

#include <cstddef>
#include <optional>

#include "tamis/io/csv/blocks.h"
#include "tamis/io/csv/layout.h"
#include "tamis/io/csv/line_notes.h"

namespace tamis {

struct TextRules {
  TextLayout layout;
  std::optional<std::size_t> last_line;
  bool is_sheet = false;  // Made from a workbook: lines are its rows, and no cell is guarded against formulas.
  GapRows gap_rows = GapRows::drop;
  bool skips_bad_rows = false;
  bool keeps_quoted_formulas = false;
};

// A block's rows as columns of text, with their lines. Empty lines go, as do comments, repeats of the header and, at
// the end of the table, notes and a labelled row of totals. A row of the wrong length is an error, unless it is
// skipped.
Batch tokenize(const Block& block, const TextRules& rules, LineNotes& notes);

}  // namespace tamis
