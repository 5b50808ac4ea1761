#include "tamis/linalg/spectrum.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "tamis/base/random.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"

namespace tamis {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

Spectrum falling(std::vector<double> values, Dense vectors) {
  std::ranges::reverse(values);
  for (double& value : values) value = std::max(value, 0.0);
  for (std::size_t j = 0; j < values.size() / 2; ++j)
    std::ranges::swap_ranges(vectors.column(j), vectors.column(values.size() - 1 - j));
  return {std::move(values), std::move(vectors)};
}

// Aᵀx.
void multiply_transposed(ConstPanel a, std::span<double> x, std::span<double> out, const Job& job) {
  constexpr std::size_t kColumns = 64;
  job.sized_for(a.rows * a.width / 8).for_each((a.width + kColumns - 1) / kColumns, [&](std::size_t index) {
    const std::size_t first = index * kColumns;
    const std::size_t count = std::min(kColumns, a.width - first);
    multiply(a.with_columns(first, count), Form::transposed, as_panel(x), Form::plain,
             as_panel(out.subspan(first, count)));
  });
}

// Ax, from the lower half alone. Each narrow strip is used both ways while it is in the cache.
void multiply_symmetric(const Dense& a, std::span<const double> x, std::span<double> out, const Job& job) {
  constexpr std::size_t kParts = 8;
  constexpr std::size_t kStrip = 16;
  const std::size_t size = a.rows();
  Dense sums(size, kParts);
  job.sized_for(size * size / 8).for_each(kParts, [&](std::size_t part) {
    const Panel own = as_panel(sums.column(part));
    const ConstPanel factors{x.data(), size, 1};
    for (std::size_t first = part * kStrip; first < size; first += kParts * kStrip) {
      const std::size_t count = std::min(kStrip, size - first);
      const std::size_t below = size - first - count;
      const ConstPanel strip = panel_of(a).with_columns(first, count).with_rows(first, size - first);
      multiply(strip, Form::transposed, factors.with_rows(first, size - first), Form::plain,
               own.with_rows(first, count), 1);
      multiply(strip.with_rows(count, below), Form::plain, factors.with_rows(first, count), Form::plain,
               own.with_rows(first + count, below), 1);
    }
  });
  combine(sums.view().columns, std::vector<double>(kParts, 1), out);
}

double normalise(std::span<double> vector) {
  const double length = std::sqrt(dot(vector, vector));
  for (double& value : vector) value /= length;
  return length;
}

// Lanczos's method (1950), with each new vector made orthogonal to all the earlier ones. Nothing if the matrix has too
// low a rank, or if it takes so many steps that the whole spectrum would cost less.
std::optional<Spectrum> by_lanczos(const Dense& products, std::size_t count, const Job& job) {
  const std::size_t size = products.rows();
  const std::size_t most_steps = std::min(2 * size / 3, 300 + 20 * count);
  Reals room(size * (most_steps + 1));
  const Panel basis{room.writable(), size, most_steps + 1};
  Random random(0);
  for (double& value : basis.column(0)) value = static_cast<double>(random.below(1U << 30U)) - 0x1p29;
  normalise(basis.column(0));
  std::vector<double> diagonal;
  std::vector<double> beside;
  for (std::size_t steps = 1, next_look = 2 * count + 10; steps <= most_steps; ++steps) {
    const std::span<double> next = basis.column(steps);
    multiply_symmetric(products, basis.column(steps - 1), next, job);
    diagonal.push_back(dot(next, basis.column(steps - 1)));
    // The last two take away nearly all, and the rest then take away what rounding left.
    for (const std::size_t first : {steps - std::min<std::size_t>(steps, 2), std::size_t{0}}) {
      const Panel earlier = basis.with_columns(first, steps - first);
      std::vector<double> overlaps(earlier.width);
      multiply_transposed(earlier, next, overlaps, job);
      multiply(earlier, Form::plain, as_panel(overlaps), Form::plain, as_panel(next), 1, -1);
    }
    beside.push_back(normalise(next));
    if (!(beside.back() > 1e-9 * std::ranges::max(diagonal))) return std::nullopt;
    if (steps < next_look) continue;
    next_look = std::min(most_steps, steps + 5 + steps / 32);
    // The least of those that are wanted nearly always converges last, so it is tried alone first.
    Dense weights(steps, count);
    const double least = diagonalise_band(diagonal, beside, count, panel_of(weights).with_columns(0, 1))[0];
    if (std::abs(beside.back() * weights(steps - 1, 0)) > 1e-11 * least + 8 * kEpsilon * std::ranges::max(diagonal))
      continue;
    std::vector<double> values = diagonalise_band(diagonal, beside, count, panel_of(weights));
    bool has_converged = true;
    for (std::size_t k = 0; k < count; ++k)
      has_converged &= std::abs(beside.back() * weights(steps - 1, k)) <= 1e-11 * values[k] + kEpsilon * values.back();
    if (has_converged) return falling(std::move(values), product(basis.with_columns(0, steps), panel_of(weights), job));
  }
  return std::nullopt;
}

// The method can miss a repeated eigenvalue. It has not if the matrix, less what was found, has no value above the
// least of those, which a Cholesky factor proves. That takes the lower half, and puts it back if the proof fails.
bool is_complete(const Spectrum& found, Dense& products, const Job& job) {
  const std::size_t size = products.rows();
  const double bound = found.values.back() * (1 + 1e-9) + 64 * kEpsilon * found.values[0];
  Dense roots = found.vectors;
  for (std::size_t k = 0; k < roots.width(); ++k) {
    for (double& value : roots.column(k)) value *= std::sqrt(found.values[k]);
  }
  std::vector<double> diagonal(size);
  job.for_each(size, [&](std::size_t j) {
    diagonal[j] = products(j, j);
    for (double& value : products.column(j).subspan(j)) value = -value;
    products(j, j) += bound;
  });
  add_lower_square(panel_of(roots), Form::plain, 1, panel_of(products), job);
  if (factor_by_tiles(panel_of(products), job)) return true;
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i) products(i, j) = i == j ? diagonal[j] : products(j, i);
  }
  return false;
}

}  // namespace

Spectrum spectrum_of(Dense products) {
  std::vector<double> values = diagonalise(panel_of(products));
  return falling(std::move(values), std::move(products));
}

Spectrum leading_spectrum(Dense products, std::size_t count, const Job& job) {
  if (count > 0 && products.rows() >= 100 + 12 * count) {
    std::optional<Spectrum> found = by_lanczos(products, count, job);
    if (found && is_complete(*found, products, job)) return std::move(*found);
  }
  return spectrum_of(std::move(products));
}

}  // namespace tamis
