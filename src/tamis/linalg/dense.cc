#include "tamis/linalg/dense.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

namespace tamis {
namespace {

constexpr std::size_t kTile = 384;

// They stay in the processor's cache, and are no multiple of 16, with which columns would fight for its lines.
std::size_t block_rows_for(std::size_t width) { return std::clamp<std::size_t>(2048 / (width + 1), 15, 127) * 16 + 8; }

void add_values(Dense& sums, Dense& later) {
  std::ranges::transform(sums.values(), later.values(), sums.values().begin(), std::plus());
}

// Each part of the rows adds its blocks to zeros with a row for each column, and the parts are merged in order.
Dense reduce_blocks(const RowBlocks& a, std::size_t columns, const std::function<void(Panel, Dense&)>& add,
                    void (*merge)(Dense&, Dense&), const Job& job) {
  const std::size_t block = block_rows_for(a.width);
  const std::size_t part = block * std::clamp<std::size_t>(a.rows / block / 8, 1 + columns / 256, 32 + columns / 8);
  const auto sum_part = [&](std::size_t start) {
    Dense sums(a.width, columns);
    Reals room(block * a.width);
    for (std::size_t first = start; first < std::min(a.rows, start + part); first += block) {
      const Panel rows{room.writable(), std::min(block, a.rows - first), a.width, block};
      a.fill(first, rows);
      add(rows, sums);
      job.check();
    }
    return sums;
  };
  if (a.rows <= part) return sum_part(0);
  Dense total;
  std::size_t next = 0;
  job.sized_for(a.rows * a.width * (columns + 8) / 256).stream([&]() -> Job::Task {
    if (next >= a.rows) return {};
    return [&, start = std::exchange(next, next + part)] {
      return [&, start, sums = std::make_shared<Dense>(sum_part(start))] {
        start == 0 ? void(total = std::move(*sums)) : merge(total, *sums);
      };
    };
  });
  return total;
}

Dense mirrored(Dense sums, const Job& job) {
  constexpr std::size_t kRun = 16;
  const std::size_t size = sums.rows();
  job.sized_for(size * size / 16).for_each((size + kRun - 1) / kRun, [&](std::size_t run) {
    const std::size_t last = std::min(size, (run + 1) * kRun);
    for (std::size_t i = 0; i < last; ++i) {
      for (std::size_t j = std::max(i + 1, run * kRun); j < last; ++j) sums(i, j) = sums(j, i);
    }
  });
  return sums;
}

// The threads share the tiles of the result, where it is too large for each to have its own.
template <class Cell, class Fill>
void add_wide_gram(const RowBlocks& a, const Fill& fill, PanelOf<Cell> sums, const Job& job) {
  constexpr std::size_t kFilledTogether = 72;
  const std::size_t most_rows = std::min(a.rows, std::max<std::size_t>(256, 12'800'000 / sizeof(Cell) / a.width));
  Buffer<Cell> room(most_rows * a.width);
  for (std::size_t first = 0; first < a.rows; first += most_rows) {
    const PanelOf<Cell> block{room.writable(), std::min(most_rows, a.rows - first), a.width};
    job.for_each((block.rows + kFilledTogether - 1) / kFilledTogether, [&](std::size_t index) {
      const std::size_t row = index * kFilledTogether;
      fill(first + row, block.with_rows(row, std::min(kFilledTogether, block.rows - row)));
    });
    add_lower_square(block, Form::transposed, 1, sums, job);
  }
}

}  // namespace

template <class Cell>
void add_lower_square(PanelOf<const std::type_identity_t<Cell>> a, Form form, double factor, PanelOf<Cell> sums,
                      const Job& job) {
  const std::size_t size = sums.rows;
  const std::size_t count = (size + kTile - 1) / kTile;
  if (count == 0) return;
  const std::size_t side = ((size + count - 1) / count + 7) / 8 * 8;
  // The tiles on the diagonal are half the work, and come last.
  std::vector<std::pair<std::size_t, std::size_t>> tiles;
  for (std::size_t below = count; below-- > 0;) {
    for (std::size_t j = 0; (j + below) * side < size; ++j) tiles.emplace_back((j + below) * side, j * side);
  }
  const auto part = [&](std::size_t first) {
    const std::size_t length = std::min(side, size - first);
    return form == Form::plain ? a.with_rows(first, length) : a.with_columns(first, length);
  };
  std::atomic<std::size_t> next = 0;
  job.for_each(tiles.size(), [&](std::size_t) {
    const auto [i, j] = tiles[next++];
    const PanelOf<Cell> out = sums.with_rows(i, std::min(side, size - i)).with_columns(j, std::min(side, size - j));
    i == j ? add_square(part(i), form, out, factor)
           : multiply(part(i), form, part(j), form == Form::plain ? Form::transposed : Form::plain, out, 1, factor);
  });
}

Dense gram(const RowBlocks& a, const Job& job) {
  if (a.width <= kTile) {
    const auto add = [](Panel block, Dense& sums) { add_square(block, Form::transposed, panel_of(sums)); };
    return mirrored(reduce_blocks(a, a.width, add, add_values, job), job);
  }
  Dense sums(a.width, a.width);
  add_wide_gram(a, a.fill, panel_of(sums), job);
  return mirrored(std::move(sums), job);
}

Buffer<float> rough_gram(const RowBlocks& a, const Job& job) {
  Buffer<float> sums(a.width * a.width);
  const PanelOf<float> square{sums.writable(), a.width, a.width};
  job.for_each(a.width, [&](std::size_t j) { std::ranges::fill(square.column(j), 0.0F); });
  const auto fill = [&](std::size_t first, PanelOf<float> block) {
    Reals room(block.rows * block.width);
    const Panel exact{room.writable(), block.rows, block.width};
    a.fill(first, exact);
    for (std::size_t j = 0; j < a.width; ++j)
      std::ranges::transform(exact.column(j), block.column(j).begin(),
                             [](double cell) { return static_cast<float>(cell); });
  };
  add_wide_gram(a, fill, square, job);
  return sums;
}

Dense gram(ConstPanel a, const Job& job) {
  if (a.width <= kTile && a.rows > 2 * block_rows_for(a.width)) {
    const Matrix view = a.view();
    return gram({a.rows, a.width, [&](std::size_t first, Panel block) { copy_cells(view, first, 0, block); }}, job);
  }
  Dense sums(a.width, a.width);
  add_lower_square(a, Form::transposed, 1, panel_of(sums), job);
  return mirrored(std::move(sums), job);
}

Dense gram_of_rows(ConstPanel a, const Job& job) {
  Dense sums(a.rows, a.rows);
  add_lower_square(a, Form::plain, 1, panel_of(sums), job);
  return mirrored(std::move(sums), job);
}

Dense gram_times(const RowBlocks& a, ConstPanel x, const Job& job) {
  const auto add = [&](Panel block, Dense& sums) {
    Dense combinations(block.rows, x.width);
    multiply(block, Form::plain, x, Form::plain, panel_of(combinations));
    multiply(block, Form::transposed, panel_of(combinations), Form::plain, panel_of(sums), 1);
  };
  return reduce_blocks(a, x.width, add, add_values, job);
}

Dense triangular_factor(const RowBlocks& a, const Job& job) {
  return reduce_blocks(
      a, a.width, [](Panel block, Dense& upper) { add_to_triangle(panel_of(upper), block); },
      [](Dense& upper, Dense& later) { add_to_triangle(panel_of(upper), panel_of(later)); }, job);
}

Dense product(ConstPanel a, ConstPanel b, const Job& job) {
  Dense out(a.rows, b.width);
  job.sized_for(a.rows * a.width * b.width / 32).for_each((a.rows + kTile - 1) / kTile, [&](std::size_t index) {
    const std::size_t count = std::min(kTile, a.rows - index * kTile);
    multiply(a.with_rows(index * kTile, count), Form::plain, b, Form::plain,
             panel_of(out).with_rows(index * kTile, count));
  });
  return out;
}

std::optional<DenseCholesky> DenseCholesky::of(Dense matrix, const Job& job) {
  DenseCholesky factor;
  const std::size_t size = matrix.rows();
  for (std::size_t j = 0; j < size; ++j) {
    if (!(matrix(j, j) > 0) || std::isinf(matrix(j, j))) return std::nullopt;
    factor.scales_.push_back(1 / std::sqrt(matrix(j, j)));
  }
  std::vector<double> sums(size);
  for (std::size_t j = 0; j < size; ++j) {
    const std::span<double> column = matrix.column(j);
    const double scale = factor.scales_[j];
    for (std::size_t i = j + 1; i < size; ++i) sums[i] += std::abs(column[i] = column[i] * scale * factor.scales_[i]);
    column[j] = 1;
    const auto add_size = [](double sum, double value) { return sum + std::abs(value); };
    factor.norm_ =
        std::max(factor.norm_, std::accumulate(column.begin() + std::ptrdiff_t(j), column.end(), sums[j], add_size));
  }
  if (!factor_by_tiles(panel_of(matrix), job)) return std::nullopt;
  factor.lower_ = std::move(matrix);
  return factor;
}

void DenseCholesky::scale(Panel columns) const {
  for (std::size_t j = 0; j < columns.width; ++j)
    std::ranges::transform(columns.column(j), scales_, columns.column(j).begin(), std::multiplies());
}

void DenseCholesky::solve(Panel right) const {
  scale(right);
  divide_from_left(panel_of(lower_), Form::plain, right);
  divide_from_left(panel_of(lower_), Form::transposed, right);
  scale(right);
}

Dense DenseCholesky::inverse_root() const {
  Dense root(lower_.rows(), lower_.rows());
  for (std::size_t j = 0; j < root.rows(); ++j) root(j, j) = 1;
  divide_from_left(panel_of(lower_), Form::transposed, panel_of(root));
  scale(panel_of(root));
  return root;
}

template <class Cell>
bool factor_by_tiles(PanelOf<Cell> square, const Job& job) {
  constexpr std::size_t kStep = 192;
  while (square.rows > kTile) {
    const PanelOf<Cell> corner = square.with_rows(0, kStep).with_columns(0, kStep);
    const PanelOf<Cell> rest = square.with_rows(kStep, square.rows - kStep);
    if (!factor_in_place(corner)) return false;
    job.for_each((rest.rows + kStep - 1) / kStep, [&](std::size_t index) {
      const std::size_t first = index * kStep;
      divide_from_right(rest.with_rows(first, std::min(kStep, rest.rows - first)).with_columns(0, kStep), corner,
                        Form::transposed);
    });
    square = rest.with_columns(kStep, rest.rows);
    add_lower_square(rest.with_columns(0, kStep), Form::plain, -1, square, job);
  }
  return factor_in_place(square);
}

template void add_lower_square(ConstPanel, Form, double, Panel, const Job&);
template void add_lower_square(PanelOf<const float>, Form, double, PanelOf<float>, const Job&);
template bool factor_by_tiles(Panel, const Job&);
template bool factor_by_tiles(PanelOf<float>, const Job&);

}  // namespace tamis
