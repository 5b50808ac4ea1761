#include "tamis/models/linear/sparse_design.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear/normal_equations.h"
#include "tamis/models/linear/weights.h"
#include "tamis/stats/weighted_moments.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

constexpr std::size_t kMostSide = 10'000;

// What each slope is multiplied by. Columns that are brought to one size converge sooner, but then only a penalty leads
// to the shortest of several solutions. Without one, only the few that dwarf the others are scaled.
Vector preconditioner(std::span<const double> squares, double penalty) {
  Vector sorted;
  std::ranges::copy_if(squares, std::back_inserter(sorted), [](double own) { return own > 0; });
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, middle);
  const double usual = sorted.empty() ? 1 : *middle;
  Vector factors(squares.size());
  std::ranges::transform(squares, factors.begin(), [&](double own) {
    return own == 0 ? 0 : 1 / (penalty >= 1e-4 * usual ? own + penalty : std::max(own, 1e5 * usual));
  });
  return factors;
}

// Conjugate gradients for least squares (Hestenes and Stiefel, 1952).
Vector solve(const CentredSparse& x, std::span<const double> squares, Vector residuals, double penalty,
             const Job& job) {
  constexpr double kTolerance = 1e-10;  // On the cosine between the target and a column's slope.
  constexpr double kLastTolerance = 1e-7;
  const Vector factors = preconditioner(squares, penalty);
  const double length = std::sqrt(dot(residuals, residuals));
  Vector units(squares.size());
  std::ranges::transform(squares, units.begin(),
                         [&](double own) { return own > 0 && length > 0 ? 1 / (std::sqrt(own) * length) : 0; });
  Vector coefficients(x.width());
  Vector direction(x.width());
  Vector scaled(x.width());
  double last = 0;
  for (std::size_t step = 0, most = 2000 + 20 * std::min(x.rows(), x.width());; ++step) {
    Vector slopes = std::move(x.transposed_times(as_panel(residuals), job).values());
    add_scaled(slopes, -penalty, coefficients);
    double worst = 0;
    for (std::size_t j = 0; j < slopes.size(); ++j) {
      scaled[j] = slopes[j] * factors[j];
      worst = std::max(worst, std::abs(slopes[j]) * units[j]);
    }
    if (worst <= (step < most / 2 ? kTolerance : kLastTolerance)) return coefficients;
    if (step == most)
      fail("the sparse columns are too nearly dependent to be solved. Give a penalty, or a dense table");
    const double size = dot(slopes, scaled);
    add_scaled(scaled, step == 0 ? 0 : size / last, direction);
    std::swap(direction, scaled);
    last = size;
    const Dense image = x.times(as_panel(direction), job);
    const double stride = size / (dot(image.values(), image.values()) + penalty * dot(direction, direction));
    if (!std::isfinite(stride)) fail("the sparse columns differ too much in size to be solved. Scale them first");
    add_scaled(coefficients, stride, direction);
    add_scaled(residuals, -stride, image.values());
    job.check();
  }
}

}  // namespace

SparseDesign::SparseDesign(SparseMatrix cells, Matrix given_targets, bool centres, const Job& job,
                           std::span<const double> row_weights)
    : x(std::move(cells)),
      targets(std::move(given_targets)),
      has_intercept(centres),
      weights(row_weights),
      total_weight(total_of(weights, x.rows())) {
  if (x.rows() == 0 || x.width() == 0 || targets.rows != x.rows())
    fail("a linear model needs columns, and a target for each of their rows");
  for (const auto& all :
       {weighted_moments(x.by_column, false, weights, job), weighted_moments(targets, weights, job)}) {
    for (const WeightedMoments& own : all) {
      means.push_back(has_intercept ? own.mean : 0);
      squares.push_back(own.weight * (own.deviation * own.deviation + (has_intercept ? 0 : own.mean * own.mean)));
      if (!std::isfinite(squares.back()) || (own.deviation > 0 && own.deviation < 1e-150))
        fail("the values are too large or too small for a sparse model. Scale them first");
    }
  }
}

CentredSparse SparseDesign::centred() const {
  return {x, {means.begin(), means.begin() + static_cast<std::ptrdiff_t>(x.width())}, weights};
}

Dense SparseDesign::centred_targets() const {
  Dense cells(x.rows(), targets.width());
  for (std::size_t k = 0; k < cells.width(); ++k) {
    for (std::size_t row = 0; row < cells.rows(); ++row)
      cells(row, k) = (targets(row, k) - means[x.width() + k]) * (weights.empty() ? 1 : std::sqrt(weights[row]));
  }
  return cells;
}

LinearModel fit_least_squares(const SparseDesign& design, double penalty, const Job& job) {
  const CentredSparse x = design.centred();
  const Dense targets = design.centred_targets();
  Dense coefficients(x.width(), targets.width());
  job.for_each(targets.width(), [&](std::size_t k) {
    std::ranges::copy(solve(x, std::span(design.squares).first(x.width()),
                            {targets.column(k).begin(), targets.column(k).end()}, penalty, job),
                      coefficients.column(k).begin());
  });
  return model_of(design.means, std::move(coefficients), penalty);
}

RidgePath fit_ridge_path(const SparseDesign& design, std::span<const double> penalties, const Job& job) {
  if (std::min(design.x.rows(), design.x.width()) > kMostSide)
    fail("leaving one row out at a time takes at most {} rows or as many columns. Give {}", grouped(kMostSide),
         hint("cv"));
  const Dense targets = design.centred_targets();
  std::optional<RidgePath> path =
      ridge_path_by_spectrum(design.centred(), panel_of(targets),
                             constant_vector(design.weights, design.x.rows(), design.has_intercept), penalties, job);
  if (!path)
    fail("the sparse columns differ too much in size for so small a penalty. Scale them first, or give {}", hint("cv"));
  return std::move(*path);
}

}  // namespace tamis
