// Blocks of cells in the layout that BLAS takes.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>

#include "tamis/base/job.h"
#include "tamis/table/matrix.h"

namespace tamis {

// A view of columns that lie `step` cells apart.
template <class Cell>
struct PanelOf {
  Cell* cells = nullptr;
  std::size_t rows = 0;
  std::size_t width = 0;
  std::size_t step = rows;

  std::span<Cell> column(std::size_t j) const { return {cells + j * step, rows}; }
  PanelOf with_rows(std::size_t first, std::size_t count) const { return {cells + first, count, width, step}; }
  PanelOf with_columns(std::size_t first, std::size_t count) const { return {cells + first * step, rows, count, step}; }

  operator PanelOf<const Cell>() const  // NOLINT(google-explicit-constructor)
    requires(!std::is_const_v<Cell>)
  {
    return {cells, rows, width, step};
  }

  Matrix view() const {
    Matrix matrix{.rows = rows};
    for (std::size_t j = 0; j < width; ++j) matrix.columns.push_back(cells + j * step);
    return matrix;
  }
};

using Panel = PanelOf<double>;
using ConstPanel = PanelOf<const double>;

inline Panel panel_of(Dense& dense) { return {dense.values().data(), dense.rows(), dense.width()}; }
inline ConstPanel panel_of(const Dense& dense) { return {dense.values().data(), dense.rows(), dense.width()}; }
inline Panel as_panel(std::span<double> column) { return {column.data(), column.size(), 1}; }

// Fills `out` from a matrix of any stride, starting at one of its rows and columns. Unless `offsets` is null, it has a
// number to subtract from each column of `out`.
void copy_cells(const Matrix& from, std::size_t first_row, std::size_t first_column, Panel out,
                const double* offsets = nullptr);

// A cut of a matrix into tiles that stay in the processor's cache. It depends on the shape alone.
struct Tiling {
  Tiling(std::size_t matrix_rows, std::size_t matrix_width);

  std::size_t rows;
  std::size_t width;
  std::size_t down;
  std::size_t across;
};

// Copies a matrix of any stride, and calls `then(part, first_column)` for each part of `out` while it is in the cache.
void copy_tiles(const Matrix& from, Panel out, const Job& job,
                const std::function<void(Panel, std::size_t)>& then = {});

}  // namespace tamis
