#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/io/csv/records.h"

namespace tamis {

// Labelled notes, such as 单位：万元, have one.
inline bool has_colon(std::string_view cell) {
  return cell.find(':') != std::string_view::npos || cell.find("：") != std::string_view::npos;
}

constexpr bool may_be_year(std::int64_t value) { return value >= 1800 && value < 2200; }

// What the cells of each column of some rows are like.
class ColumnShapes {
 public:
  explicit ColumnShapes(std::span<const Record> rows);

  struct Fit {
    std::size_t values = 0;  // Cells that are like the numbers or dates of their column.
    std::size_t words = 0;   // Cells in such columns that are not.
    std::size_t others = 0;  // Filled cells in the other columns.

    // Words above numbers or dates.
    bool is_like_names() const { return values == 0 && words > 0; }
  };

  Fit fit(const Record& row) const;
  bool holds_values(std::size_t column) const { return column < shapes_.size() && !shapes_[column].empty(); }
  bool is_value(std::size_t column, std::string_view cell) const;

 private:
  std::vector<std::string> shapes_;  // Empty for a column of words.
};

}  // namespace tamis
