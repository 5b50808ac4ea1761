#include "tamis/models/linear/pivoted_qr.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// What is left of a column outside the span of the pivots so far. Sizes are those of the column times `scale`.
struct Remainder {
  double scale = 1;      // A power of two, which keeps squares from overflowing and changes no digit.
  double squares = 0;    // Lowered at each step.
  double summed = 0;     // The squares when they were last summed from the cells.
  double rounding = 0;   // The length of the error in its cells.
  double least = 0;      // The length below which it counts as nothing.
  std::size_t rows = 0;  // Of the triangular factor, in which it has an entry.

  Remainder() = default;
  Remainder(std::span<double> column, double mean, double count) {
    const Extent extent = extent_of(column);
    const double largest = std::max(-extent.min, extent.max);

    if (!std::isfinite(largest * count)) fail("the values are too large for a linear model. Scale them first");
    scale = unit_scale(largest);
    for (double& value : column) value *= scale;
    squares = summed = dot(column, column);
    const double length = std::sqrt(squares);
    rounding = kEpsilon * (16 * length + std::abs(mean) * scale * std::sqrt(count));
    least = std::max(1e-12, kEpsilon * count) * length;
  }

  double length() const { return std::sqrt(squares) / scale; }
  bool is_spent() const { return std::sqrt(squares) <= std::max(least, rounding); }

  // After a reflection, the first of `rest` belongs to the factor.
  void remove_first(std::span<const double> rest) {
    squares -= rest[0] * rest[0];
    if (squares < 1e-6 * summed) squares = summed = dot(rest.subspan(1), rest.subspan(1));
  }
};

// With an intercept, it is that of the columns' parts that are orthogonal to the constant.
Dense triangle_of(const Design& design, const Job& job) {
  const std::size_t width = design.width();
  const RowBlocks centred = design.blocks();
  const auto constant_first = [&](std::size_t first, Panel block) {
    centred.fill(first, block.with_columns(1, width + 1));
    stretch(block.column(width + 1), design.has_intercept() ? 1 : 0, 0, block.column(0).data());
  };
  const Dense whole = triangular_factor({design.rows(), width + 2, constant_first}, job);
  Dense triangle(width, width);
  copy_cells(whole.view(), 1, 1, panel_of(triangle));
  return triangle;
}

}  // namespace

void PivotedQr::Reflection::apply(std::span<double> column) const {
  const std::span<double> rest = column.last(vector.size());
  add_combination(std::array{vector.data()}, std::array{-weight * dot(vector, rest)}, rest);
}

double PivotedQr::add_reflection(std::span<double> values) {
  const double first = -std::copysign(std::sqrt(dot(values, values)), values[0]);
  values[0] -= first;
  reflections_.push_back({values, -1 / (first * values[0])});
  return first;
}

PivotedQr::PivotedQr(const Design& design, bool keeps_rows, const Job& job) {
  const bool reduces = !keeps_rows && design.rows() > 4 * design.width() + 100;
  cells_ = reduces ? triangle_of(design, job) : Dense(design.rows(), design.width());
  constants_ = design.has_intercept() && !reduces ? 1 : 0;
  const std::size_t rows = cells_.rows();
  const std::size_t width = design.features();
  if (!reduces) design.copy(all_rows(rows).training, cells_.values().data(), rows);
  // Centring leaves the rounding of the mean in every row, which would count towards the rank.
  if (constants_ > 0) {
    for (std::size_t row = 0; row < rows; ++row) ones_.push_back(design.root_of(row));
    add_reflection(ones_);
    reflections_[0].apply(cells_.column(width));
  }
  std::vector<Remainder> remainders(width);
  job.sized_for(rows * width / 8).for_each(width, [&](std::size_t j) {
    remainders[j] = Remainder(cells_.column(j),
                              design.means()[j] * std::sqrt(design.total_weight() / static_cast<double>(design.rows())),
                              static_cast<double>(design.rows()));
    if (constants_ == 0) return;
    reflections_[0].apply(cells_.column(j));
    remainders[j].remove_first(cells_.column(j));
  });

  std::vector<std::size_t> open(width);
  std::iota(open.begin(), open.end(), 0);
  std::vector<double> signs;
  for (std::size_t row = constants_; row < rows; ++row) {
    job.check();
    std::erase_if(open, [&](std::size_t j) { return remainders[j].is_spent(); });
    if (open.empty()) break;
    const auto longest = std::ranges::max_element(open, {}, [&](std::size_t j) { return remainders[j].length(); });
    const std::size_t pivot = *longest;
    open.erase(longest);
    const double entry = add_reflection(cells_.column(pivot).subspan(row));
    order_.push_back(pivot);
    signs.push_back(std::copysign(1, entry));
    pivots_.push_back(std::abs(entry) / remainders[pivot].scale);
    reflections_.back().apply(cells_.column(width));
    const double angle = remainders[pivot].rounding / std::abs(entry);  // The error in the pivot's direction.
    job.sized_for((rows - row) * open.size() / 16).for_each(open.size(), [&](std::size_t i) {
      const std::span<double> rest = cells_.column(open[i]).subspan(row);
      Remainder& remainder = remainders[open[i]];
      reflections_.back().apply(rest);
      remainder.remove_first(rest);
      remainder.rounding = std::max(remainder.rounding, angle * std::abs(rest[0]));
      ++remainder.rows;
    });
  }

  factor_ = Dense(width, rank());
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t k = 0; k < remainders[j].rows; ++k)
      factor_(j, k) = cells_(constants_ + k, j) / remainders[j].scale / pivots_[k];
  }
  for (std::size_t k = 0; k < rank(); ++k) factor_(order_[k], k) = signs[k];
}

std::vector<double> PivotedQr::to_coordinates(std::vector<double> column) const {
  for (const Reflection& reflection : reflections_) reflection.apply(column);
  column.erase(column.begin(), column.begin() + static_cast<std::ptrdiff_t>(constants_));
  return column;
}

std::vector<double> PivotedQr::from_coordinates(std::span<const double> coordinates) const {
  std::vector<double> column(cells_.rows());
  std::ranges::copy(coordinates, std::span(column).subspan(constants_).begin());
  // Later reflections meet only zeros.
  const std::size_t count = std::min(reflections_.size(), constants_ + coordinates.size());
  for (const Reflection& reflection : std::span(reflections_).first(count) | std::views::reverse)
    reflection.apply(column);
  return column;
}

}  // namespace tamis
