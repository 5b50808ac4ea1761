// The lines at the end of a text that are not rows of its table.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/io/csv/layout.h"
#include "tamis/io/csv/records.h"

namespace tamis {

// Whether a table's last line is worth a look by the two functions below.
bool may_close(const Record& last, const TextLayout& layout);

// Lines of words that do not fill a row, from one that is set off by an empty line or a row of totals, or is unlike the
// first column's cells.
std::size_t count_closing_notes(std::span<const Record> records, const TextLayout& layout);

// Rows that have a label such as Total or Average, which no row above has, and that are short or whose numbers bear it
// out. `records` are all the table's if `is_whole`, and otherwise its last. A row that could be either totals or data
// is an error.
std::size_t count_closing_totals(std::span<const Record> records, const TextLayout& layout, bool is_whole);

}  // namespace tamis
