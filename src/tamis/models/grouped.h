#pragma once

#include <algorithm>
#include <vector>

#include "tamis/table/matrix.h"

namespace tamis {

// Columns in groups, one for each source column. A group is kept or dropped as a whole.
struct GroupedMatrix {
  Matrix matrix;  // It may have gaps.
  std::vector<std::size_t> group_of;
  std::size_t groups = 0;
  std::vector<std::size_t> categories;  // The columns, rising, that hold the codes of levels.

  bool is_category(std::size_t column) const { return std::ranges::binary_search(categories, column); }

  std::vector<std::vector<std::size_t>> columns_by_group() const {
    std::vector<std::vector<std::size_t>> columns(groups);
    for (std::size_t j = 0; j < group_of.size(); ++j) columns[group_of[j]].push_back(j);
    return columns;
  }
};

}  // namespace tamis
