#pragma once

#include <algorithm>
#include <vector>

#include "tamis/table/matrix.h"

namespace tamis {

// Columns in groups, one for each feature. A group is kept or dropped as a whole.
struct GroupedMatrix {
  Matrix matrix;  // It may have gaps.
  std::vector<std::size_t> group_of;
  std::size_t groups = 0;
  std::vector<std::size_t> categories;  // The columns, rising, that hold the codes of levels.
  std::vector<std::size_t> indicators;  // Those, rising, that are mostly 0: indicators, and the weights of words.

  bool is_indicator(std::size_t column) const { return std::ranges::binary_search(indicators, column); }
  bool is_category(std::size_t column) const { return std::ranges::binary_search(categories, column); }

  std::vector<std::vector<std::size_t>> columns_by_group() const {
    std::vector<std::vector<std::size_t>> columns(groups);
    for (std::size_t j = 0; j < group_of.size(); ++j) columns[group_of[j]].push_back(j);
    return columns;
  }

  // Some of its columns, in the given order. Their groups keep their numbers.
  GroupedMatrix with_columns(std::span<const std::size_t> columns) const {
    GroupedMatrix part{.matrix = {.rows = matrix.rows, .stride = matrix.stride}, .groups = groups};
    for (const std::size_t j : columns) {
      if (is_category(j)) part.categories.push_back(part.matrix.width());
      if (is_indicator(j)) part.indicators.push_back(part.matrix.width());
      part.matrix.columns.push_back(matrix.columns[j]);
      part.group_of.push_back(group_of[j]);
    }
    return part;
  }
};

}  // namespace tamis
