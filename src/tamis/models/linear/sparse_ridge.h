#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/table/matrix.h"

namespace tamis {

// Rows of 0 and 1, as the columns that hold 1.
struct BinaryRows {
  std::size_t width = 0;
  std::vector<std::uint32_t> columns;
  std::vector<std::size_t> starts = {0};  // Of each row, and then the end.

  std::size_t rows() const { return starts.size() - 1; }
  std::span<const std::uint32_t> operator[](std::size_t row) const {
    return std::span(columns).subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

// Several ridge regressions without an intercept, by a few steps of conjugate gradients. `weights` and `targets` have
// a column for each row of `x`, and a row for each regression. The result has a column for each column of `x`.
Dense fit_sparse_ridges(const BinaryRows& x, const Dense& weights, const Dense& targets, double penalty);

}  // namespace tamis
