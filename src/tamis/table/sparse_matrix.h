// Matrices that are mostly 0, as SciPy holds them.
#pragma once

#include <cstdint>
#include <span>

#include "tamis/table/column.h"

namespace tamis {

// The rows of such a matrix, or its columns.
struct SparseLines {
  std::size_t length = 0;        // Cells in each line.
  Integers starts;               // Of each line's entries, and then their end.
  Buffer<std::uint32_t> places;  // Rising within a line.
  Reals values;

  std::size_t count() const { return starts.size() - 1; }
  std::size_t start(std::size_t line) const { return static_cast<std::size_t>(starts[line]); }
  std::span<const std::uint32_t> places_in(std::size_t line) const {
    return {places.data() + start(line), start(line + 1) - start(line)};
  }
  std::span<const double> values_in(std::size_t line) const {
    return {values.data() + start(line), start(line + 1) - start(line)};
  }
  // Fails unless the buffers are as described here.
  void check() const;
  SparseLines transposed() const;
};

// Both forms of one matrix. Products from the right need only the first.
struct SparseMatrix {
  SparseLines by_row;
  SparseLines by_column;

  std::size_t rows() const { return by_row.count(); }
  std::size_t width() const { return by_row.length; }
};

}  // namespace tamis
