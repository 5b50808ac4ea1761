// Tells a table's header from the titles above it and the rows below it.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/io/csv/shapes.h"

namespace tamis {

// The later of some rows, which are the likeliest to be data.
inline std::span<const Record> body_of(std::span<const Record> rows) { return rows.subspan(rows.size() / 2); }

// The number of cells that most of the rows have.
std::size_t usual_width(std::span<const Record> rows);

struct TableTop {
  std::size_t index;  // Of the header, or of the first row if there is none.
  bool is_header;
};

// `rows` are a text's first filled ones. Where a line could be a header or data, the error names the line and the flags
// that settle it.
TableTop find_top(std::span<const Record> rows, const ReadOptions& options, const ColumnShapes& shapes);

// How many rows above the header name groups of its columns, as a survey's questions do.
std::size_t count_group_rows(std::span<const Record> rows, std::size_t header);

// Fails if the rows below the header open with units, or with more names.
void check_single_header(const Record& header, std::span<const Record> data, const ColumnShapes& shapes);

}  // namespace tamis
