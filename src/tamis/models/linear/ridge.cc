#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/linalg/spectrum.h"
#include "tamis/models/linear.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

// Products of columns lose digits in proportion to their condition number. These limits keep about seven.
constexpr double kWorstCondition = 1e9;
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// The eigenvectors of XᵀX or XXᵀ, whichever is smaller, for centred X.
struct Components {
  bool is_tall = false;
  Spectrum spectrum;
  // Centring makes the constant an eigenvector of XXᵀ with the value 0, which would spoil the condition. It gets this
  // value instead, which changes no fit.
  double constant_value = 0;
};

// Empty if the products are too ill-conditioned under this penalty.
std::optional<Components> components_of(const Dense& x, bool has_intercept, double penalty, const Job& job) {
  Components found{.is_tall = x.rows() > x.width() + 1};
  Dense products = found.is_tall ? gram(panel_of(x), job) : gram_of_rows(panel_of(x), job);
  const auto is_sound = [&](const std::vector<double>& values) {
    const auto [least, most] = std::ranges::minmax(values);
    return std::isfinite(std::reduce(values.begin(), values.end())) && most <= kWorstCondition * (least + penalty);
  };
  std::vector<double> diagonal(products.rows());
  for (std::size_t k = 0; k < diagonal.size(); ++k) diagonal[k] = products(k, k);
  if (!is_sound(diagonal)) return std::nullopt;
  if (!found.is_tall && has_intercept) {
    found.constant_value = Moments(diagonal).mean();
    for (double& product : products.values()) product += found.constant_value / static_cast<double>(x.rows());
  }
  found.spectrum = spectrum_of(std::move(products));
  return is_sound(found.spectrum.values) ? std::optional(std::move(found)) : std::nullopt;
}

// Whether rounding leaves the digits of 1 − h, for each row's leverage h. `squares` are those of XV.
bool are_leverages_sound(const Dense& squares, std::span<const double> spectrum, double penalty, double constant) {
  std::vector<double> weights(spectrum.size());
  for (std::size_t k = 0; k < weights.size(); ++k)
    weights[k] = (1 + 1e7 * kEpsilon * spectrum[0] / (spectrum[k] + penalty)) / (spectrum[k] + penalty);
  std::vector<double> bounds(squares.rows());
  combine(squares.view().columns, weights, bounds);
  return constant + std::ranges::max(bounds) < 1;
}

}  // namespace

Dense decision_values(const LinearModel& model, const Matrix& x, const Job& job) {
  Dense values = multiply(x, model.coefficients.view(), job);
  for (std::size_t k = 0; k < values.width(); ++k) {
    for (double& value : values.column(k)) value += model.intercepts[k];
  }
  return values;
}

LinearModel fit_ridge(const Matrix& x, std::span<const double> y, std::span<const double> penalties, const Job& job,
                      bool has_intercept) {
  if (penalties.empty() || *std::ranges::min_element(penalties) <= 0) misuse("ridge needs penalties above zero");
  if (x.rows < 2 || x.width() == 0) fail("ridge regression needs at least two rows and one column");
  Dense centred(x.rows, x.width());
  std::vector<double> means(x.width());
  job.sized_for(x.rows * x.width() / 4).for_each(x.width(), [&](std::size_t j) {
    means[j] = has_intercept ? Moments(x.column(j)).mean() : 0;
    standardise(x.column(j), means[j], 1, centred.column(j).data());
  });
  const double y_mean = has_intercept ? Moments(y).mean() : 0;
  std::vector<double> target(x.rows);
  standardise(y, y_mean, 1, target.data());

  const double least_penalty = std::ranges::min(penalties);
  const std::optional<Components> components = components_of(centred, has_intercept, least_penalty, job);
  if (!components) return fit_ridge_by_qr(x, y, penalties, job, has_intercept);
  const auto& [is_tall, spectrum, constant_value] = *components;

  // With s the spectrum, let P be XV if the table is tall and the eigenvectors if it is wide. Then P·(Pᵀy / (s + α))
  // is the fit, or the residuals over α; and Σ P² / (s + α) gives a row's leverage h, or (1 − h) over α.
  Dense scores = is_tall ? product(panel_of(centred), panel_of(spectrum.vectors), job) : spectrum.vectors;
  const Dense projections = cross_products(scores.view(), as_matrix(target), job);
  Dense shrinkage(scores.width(), penalties.size());
  Dense weights = shrinkage;
  for (std::size_t a = 0; a < penalties.size(); ++a) {
    for (std::size_t k = 0; k < scores.width(); ++k) {
      shrinkage(k, a) = 1 / (spectrum.values[k] + penalties[a]);
      weights(k, a) = projections(k, 0) * shrinkage(k, a);
    }
  }
  const Dense sums = product(panel_of(scores), panel_of(weights), job);
  for (double& score : scores.values()) score *= score;
  const double constant = has_intercept ? 1 / static_cast<double>(x.rows) : 0;
  if (is_tall && !are_leverages_sound(scores, spectrum.values, least_penalty, constant))
    return fit_ridge_by_qr(x, y, penalties, job, has_intercept);
  const Dense diagonals = product(panel_of(scores), panel_of(shrinkage), job);
  std::vector<double> errors(penalties.size());
  for (std::size_t a = 0; a < penalties.size(); ++a) {
    for (std::size_t i = 0; i < x.rows; ++i) {
      const double left_out = is_tall ? (target[i] - sums(i, a)) / (1 - constant - diagonals(i, a))
                                      : sums(i, a) / (diagonals(i, a) - constant / (constant_value + penalties[a]));
      errors[a] += left_out * left_out;
    }
    errors[a] /= static_cast<double>(x.rows);
  }

  const auto best = static_cast<std::size_t>(std::ranges::min_element(errors) - errors.begin());
  LinearModel model{.coefficients = is_tall ? multiply(spectrum.vectors.view(), as_matrix(weights.column(best)), job)
                                            : cross_products(centred.view(), as_matrix(sums.column(best)), job),
                    .penalty = penalties[best],
                    .errors = std::move(errors)};
  model.intercepts = {y_mean - dot(means, model.coefficients.column(0))};
  return model;
}

}  // namespace tamis
