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

double normalise(std::span<double> vector) {
  const double length = std::sqrt(dot(vector, vector));
  for (double& value : vector) value /= length;
  return length;
}

// Lanczos's method (1950), with each new vector made orthogonal to all the earlier ones. Nothing if the matrix has too
// low a rank, or if it takes so many steps that the whole spectrum would cost less.
std::optional<Spectrum> by_lanczos(const SymmetricProduct& times, std::size_t size, std::size_t count, double tolerance,
                                   const Job& job, std::uint64_t seed = 0) {
  const std::size_t most_steps = std::min(2 * size / 3, 300 + 20 * count);
  Reals room(size * (most_steps + 1));
  const Panel basis{room.writable(), size, most_steps + 1};
  Random random(seed);
  for (double& value : basis.column(0)) value = static_cast<double>(random.below(1U << 30U)) - 0x1p29;
  normalise(basis.column(0));
  std::vector<double> diagonal;
  std::vector<double> beside;
  for (std::size_t steps = 1, next_look = 2 * count + 10; steps <= most_steps; ++steps) {
    const std::span<double> next = basis.column(steps);
    times(basis.column(steps - 1), next);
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
    if (std::abs(beside.back() * weights(steps - 1, 0)) > tolerance * least + 8 * kEpsilon * std::ranges::max(diagonal))
      continue;
    std::vector<double> values = diagonalise_band(diagonal, beside, count, panel_of(weights));
    bool has_converged = true;
    for (std::size_t k = 0; k < count; ++k)
      has_converged &=
          std::abs(beside.back() * weights(steps - 1, k)) <= tolerance * values[k] + kEpsilon * values.back();
    if (has_converged) return falling(std::move(values), product(basis.with_columns(0, steps), panel_of(weights), job));
  }
  return std::nullopt;
}

template <class Cell>
std::optional<Spectrum> by_lanczos(PanelOf<const Cell> products, std::size_t count, double tolerance, const Job& job) {
  const auto times = [&](std::span<const double> x, std::span<double> out) {
    multiply_symmetric(products, x, out, job);
  };
  return by_lanczos(times, products.rows, count, tolerance, job);
}

// The method can miss a repeated eigenvalue. It has not if the matrix, less what was found, has no value above the
// least of those, which a Cholesky factor proves. That spoils the lower half.
template <class Cell>
bool is_complete(const Spectrum& found, PanelOf<Cell> products, const Job& job) {
  const std::size_t size = products.rows;
  const double bound = found.values.back() * (1 + 1e-9) + 64 * kEpsilon * found.values[0];
  const auto roots = Buffer<Cell>::generate(size * found.values.size(), [&](std::size_t i) {
    return static_cast<Cell>(found.vectors.values()[i] * std::sqrt(found.values[i / size]));
  });
  job.for_each(size, [&](std::size_t j) {
    for (Cell& value : products.column(j).subspan(j)) value = -value;
    products.column(j)[j] += static_cast<Cell>(bound);
  });
  add_lower_square({roots.data(), size, found.values.size()}, Form::plain, 1, products, job);
  return factor_by_tiles(products, job);
}

// A matrix whose products these are. It is found at a diagonal of ones, where no column is small.
Dense root_of(Dense products) {
  const std::size_t size = products.rows();
  const Reals lengths = Reals::generate(size, [&](std::size_t j) { return std::sqrt(products(j, j)); });
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i)
      products(i, j) = lengths[i] > 0 && lengths[j] > 0 ? products(i, j) / lengths[i] / lengths[j] : 0;
  }
  Panel lower = panel_of(products);
  const std::vector<int> pivots = factor_with_pivots(lower);
  Dense root(size, size);
  for (std::size_t j = 0; j < lower.width; ++j) {
    for (std::size_t i = j; i < size; ++i) {
      const auto row = static_cast<std::size_t>(pivots[i] - 1);
      root(row, j) = lengths[row] * lower.column(j)[i];
    }
  }
  return root;
}

bool suits_lanczos(std::size_t size, std::size_t count) { return count > 0 && size >= 100 + 12 * count; }

// The best vectors within the span of some, by Rayleigh and Ritz's method, unless they fall short of being eigenvectors
// of AᵀA even after a few more products with it.
std::optional<Spectrum> refined(const RowBlocks& a, Dense basis, double tolerance, const Job& job) {
  for (int round = 0; round < 4; ++round) {
    Dense overlaps = gram(panel_of(basis), job);
    if (!factor_in_place(panel_of(overlaps))) break;
    divide_from_right(panel_of(basis), panel_of(overlaps), Form::transposed);
    const Dense images = gram_times(a, panel_of(basis), job);
    Spectrum found = spectrum_of(cross_products(basis.view(), images.view(), job));
    const Dense rotation = std::exchange(found.vectors, product(panel_of(basis), panel_of(found.vectors), job));
    basis = product(panel_of(images), panel_of(rotation), job);
    bool has_converged = true;
    for (std::size_t k = 0; k < basis.width(); ++k) {
      double squares = 0;
      for (std::size_t i = 0; i < basis.rows(); ++i)
        squares += std::pow((basis(i, k) /= found.values[k]) - found.vectors(i, k), 2);
      has_converged &= squares <= tolerance * tolerance;
    }
    if (has_converged) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Spectrum> leading_spectrum_by_floats(const RowBlocks& a, std::size_t count, const Job& job) {
  constexpr double kTolerance = 1e-6;
  if (a.width < 800 || !suits_lanczos(a.width, count)) return std::nullopt;
  Buffer<float> room = rough_gram(a, job);
  const PanelOf<float> products{room.writable(), a.width, a.width};
  std::optional<Spectrum> found = by_lanczos<float>(products, count, kTolerance / 20, job);
  // Rounding to single precision could hide a component that is much smaller than the first.
  if (!found || !(found->values.back() > 1e-3 * found->values[0]) || !is_complete(*found, products, job))
    return std::nullopt;
  return refined(a, std::move(found->vectors), kTolerance, job);
}

Spectrum spectrum_of(Dense products) {
  std::vector<double> values = diagonalise(panel_of(products));
  return falling(std::move(values), std::move(products));
}

bool is_graded(std::span<const double> squares) {
  const double greatest = squares.empty() ? 0 : std::ranges::max(squares);
  return std::ranges::any_of(squares, [&](double own) { return own > 0 && own < 1e-6 * greatest; });
}

Spectrum spectrum_of_root(Dense a) {
  Spectrum found{.vectors = Dense(a.rows(), a.rows()), .noise = 1e-26};
  found.values = singular_values(panel_of(a), panel_of(found.vectors));
  for (double& value : found.values) value *= value;
  return found;
}

Spectrum leading_spectrum(Dense products, std::size_t count, const Job& job) {
  const Reals diagonal = Reals::generate(products.rows(), [&](std::size_t j) { return products(j, j); });
  if (suits_lanczos(products.rows(), count)) {
    std::optional<Spectrum> found = by_lanczos<double>(panel_of(products), count, 1e-11, job);
    const bool has_digits = found && (found->values.back() > 1e-6 * found->values[0] || !is_graded(diagonal));
    if (has_digits && is_complete(*found, panel_of(products), job)) return std::move(*found);
    for (std::size_t j = 0; j < products.rows(); ++j) {
      for (std::size_t i = j; i < products.rows(); ++i) products(i, j) = i == j ? diagonal[j] : products(j, i);
    }
  }
  return is_graded(diagonal) ? spectrum_of_root(root_of(std::move(products))) : spectrum_of(std::move(products));
}

std::optional<Spectrum> leading_spectrum(const SymmetricProduct& times, std::size_t size, std::size_t count,
                                         const Job& job) {
  constexpr double kTolerance = 1e-11;
  std::optional<Spectrum> found =
      suits_lanczos(size, count) ? by_lanczos(times, size, count, kTolerance, job) : std::nullopt;
  // A value that is repeated comes once, so the search goes on in what is orthogonal to the vectors that were found.
  for (std::uint64_t seed = 0; found;) {
    const auto deflated = [&](std::span<const double> x, std::span<double> out) {
      times(x, out);
      Dense parts = cross_products(found->vectors.view(), as_matrix(x), job);
      for (std::size_t k = 0; k < count; ++k) parts(k, 0) *= -found->values[k];
      add_combination(found->vectors.view().columns, parts.values(), out);
    };
    const auto has_more = [&](const std::optional<Spectrum>& rest) {
      return rest && rest->values[0] > found->values.back() * (1 + 1e-9);
    };
    if (!has_more(by_lanczos(deflated, size, 1, 1e-3, job, ++seed))) break;
    const std::optional<Spectrum> rest = by_lanczos(deflated, size, 1, kTolerance, job, seed);
    if (!has_more(rest)) break;
    std::size_t place = count - 1;
    found->values[place] = rest->values[0];
    std::ranges::copy(rest->vectors.column(0), found->vectors.column(place).begin());
    for (; place > 0 && found->values[place] > found->values[place - 1]; --place) {
      std::swap(found->values[place], found->values[place - 1]);
      std::ranges::swap_ranges(found->vectors.column(place), found->vectors.column(place - 1));
    }
  }
  return found;
}

}  // namespace tamis
