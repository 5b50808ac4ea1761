#include "tamis/linalg/panel.h"

#include <algorithm>

namespace tamis {
namespace {

constexpr std::size_t kTileCells = 32'768;

}  // namespace

void copy_cells(const Matrix& from, std::size_t first_row, std::size_t first_column, Panel out, const double* offsets) {
  // If the matrix lies by rows, a run of them fills one line of the cache in each column.
  constexpr std::size_t kRun = 8;
  const std::size_t stride = from.stride;
  const std::size_t in_runs = stride == 1 ? 0 : out.rows / kRun * kRun;
  const auto offset_of = [&](std::size_t j) { return offsets != nullptr ? offsets[j] : 0; };
  for (std::size_t row = 0; row < in_runs; row += kRun) {
    const bool has_next = first_row + row + 3 * kRun <= from.rows;
    for (std::size_t j = 0; j < out.width; ++j) {
      const double* __restrict cells = from.columns[first_column + j] + (first_row + row) * stride;
      double* __restrict to = out.cells + j * out.step + row;
      const double offset = offset_of(j);
      if (has_next) __builtin_prefetch(cells + (2 * kRun + j % kRun) * stride);
      for (std::size_t i = 0; i < kRun; ++i) to[i] = cells[i * stride] - offset;
    }
  }
  for (std::size_t j = 0; j < out.width && in_runs < out.rows; ++j) {
    const double* cells = from.columns[first_column + j] + first_row * stride;
    double* to = out.column(j).data();
    const double offset = offset_of(j);
    if (stride == 1) {
      for (std::size_t row = 0; row < out.rows; ++row) to[row] = cells[row] - offset;
    } else {
      for (std::size_t row = in_runs; row < out.rows; ++row) to[row] = cells[row * stride] - offset;
    }
  }
}

Tiling::Tiling(std::size_t matrix_rows, std::size_t matrix_width)
    : rows(std::clamp<std::size_t>(matrix_rows, 1,
                                   std::clamp<std::size_t>(kTileCells / (matrix_width + 1) / 8 * 8, 328, 2040))),
      width(std::clamp<std::size_t>(matrix_width, 1, kTileCells / rows)),
      down((matrix_rows + rows - 1) / rows),
      across((matrix_width + width - 1) / width) {}

void copy_tiles(const Matrix& from, Panel out, const Job& job, const std::function<void(Panel, std::size_t)>& then) {
  const Tiling tiles(out.rows, out.width);
  job.sized_for(out.rows * out.width / 4).for_each(tiles.down * tiles.across, [&](std::size_t index) {
    const std::size_t row = index / tiles.across * tiles.rows;
    const std::size_t column = index % tiles.across * tiles.width;
    const Panel part = out.with_rows(row, std::min(tiles.rows, out.rows - row))
                           .with_columns(column, std::min(tiles.width, out.width - column));
    copy_cells(from, row, column, part);
    if (then) then(part, column);
  });
}

}  // namespace tamis
