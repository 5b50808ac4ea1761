// The lines at the end of a text that are not rows of its table.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/io/records.h"

namespace tamis {

// Lines that hold one cell, which is set off by an empty line or a row of totals, or is unlike the first column's.
std::size_t count_closing_notes(std::span<const Record> records, std::size_t width);

// Rows that have a label such as Total or Average, which no row above has, and whose numbers bear it out. `records` are
// all the table's if `is_whole`, and otherwise its last. A row that could be either totals or data is an error.
std::size_t count_closing_totals(std::span<const Record> records, bool is_whole);

}  // namespace tamis
