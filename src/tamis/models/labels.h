#pragma once

#include <cstddef>
#include <span>

namespace tamis {

// What a model learns to predict, row by row.
struct Labels {
  std::span<const double> values;  // Finite numbers, or the indices of classes.
  std::size_t classes = 0;         // 0 for numbers.

  std::size_t class_at(std::size_t row) const { return static_cast<std::size_t>(values[row]); }
};

}  // namespace tamis
