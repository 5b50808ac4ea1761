#include "tamis/stats/column_moments.h"

#include <algorithm>

#include "tamis/linalg/panel.h"

namespace tamis {

std::vector<Moments> column_moments(const Matrix& x, const Job& job) {
  const Tiling tiles(x.rows, x.width());
  const std::size_t parts = std::min(tiles.down, 1 + 32 / (tiles.across + 1));
  std::vector<Moments> moments(std::max<std::size_t>(parts, 1) * x.width());
  job.sized_for(x.rows * x.width() / 4).for_each(parts * tiles.across, [&](std::size_t index) {
    const std::size_t part = index / tiles.across;
    const std::size_t column = index % tiles.across * tiles.width;
    Reals room(x.stride == 1 ? 0 : tiles.rows * tiles.width);
    for (std::size_t tile = part * tiles.down / parts; tile < (part + 1) * tiles.down / parts; ++tile) {
      const std::size_t row = tile * tiles.rows;
      const Panel cells{room.writable(), std::min(tiles.rows, x.rows - row), std::min(tiles.width, x.width() - column)};
      if (x.stride != 1) copy_cells(x, row, column, cells);
      for (std::size_t j = 0; j < cells.width; ++j)
        moments[part * x.width() + column + j].update(x.stride == 1 ? x.column(column + j).subspan(row, cells.rows)
                                                                    : cells.column(j));
      job.check();
    }
  });
  for (std::size_t i = x.width(); i < moments.size(); ++i) moments[i % x.width()].merge(moments[i]);
  moments.resize(x.width());
  return moments;
}

Reals column_of(const Matrix& x, std::size_t j) {
  if (x.stride == 1) return {x.column(j), nullptr};
  return Reals::generate(x.rows, [&](std::size_t row) { return x(row, j); });
}

}  // namespace tamis
