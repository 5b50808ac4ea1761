// Works out, from a text's first lines, how cells are separated and where the header and the rows are.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/io/read.h"
#include "tamis/io/records.h"

namespace tamis {

struct TextLayout {
  char separator = ',';
  std::vector<std::string> header;  // As written; empty without one.
  std::vector<std::string> names;   // Distinct, and made up where the header has none.
  std::vector<std::size_t> unnamed;
  std::size_t fewest_cells = 0;  // A row may lack the cells after these, which belong to trailing separators.
  std::size_t usual_cells = 0;   // What most rows have, trailing separators included.
  std::size_t data_offset = 0;
  std::size_t data_line = 1;
  Findings findings;
};

// `head` is the start of the text, or all of it. Where a line could be a header or data, the error names the line and
// the flags that settle it.
TextLayout find_layout(std::string_view head, bool is_whole, const ReadOptions& options, bool counts_records);

// Distinct names for the cells of a header. Those that it had to change are noted.
std::vector<std::string> distinct_names(std::span<const std::string> header, Findings& findings);

// What the cells of each column of some rows are like.
class ColumnShapes {
 public:
  explicit ColumnShapes(std::span<const Record> rows);

  struct Fit {
    std::size_t values = 0;  // Cells that are like the numbers or dates of their column.
    std::size_t words = 0;   // Cells in such columns that are not.
    std::size_t others = 0;  // Filled cells in the other columns.
  };

  Fit fit(const Record& row) const;
  bool is_value(std::size_t column, std::string_view cell) const;

 private:
  std::vector<std::string> shapes_;  // Empty for a column of words.
};

}  // namespace tamis
