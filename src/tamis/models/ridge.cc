#include <algorithm>
#include <cmath>
#include <limits>

#include "tamis/base/error.h"
#include "tamis/models/linear.h"
#include "tamis/models/spectrum.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/products.h"

namespace tamis {
namespace {

// X = P·Vᵀ with orthogonal columns in P, whose squared lengths are `spectrum`.
struct Components {
  Dense scores;
  std::vector<double> spectrum;
};

// Decomposes XᵀX or XXᵀ, whichever is smaller.
Components components_of(const Dense& x, const Job& job) {
  const bool tall = x.rows() >= x.width();
  Spectrum spectrum = spectrum_of(tall ? gram(x.view(), job) : gram(transposed(x.view()).view(), job));
  for (std::size_t k = 0; !tall && k < x.rows(); ++k) {
    for (double& value : spectrum.vectors.column(k)) value *= std::sqrt(spectrum.values[k]);
  }
  return {tall ? multiply(x.view(), spectrum.vectors.view(), job) : std::move(spectrum.vectors),
          std::move(spectrum.values)};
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
  if (x.rows < 2 || x.width() == 0) fail("ridge needs two rows and a column");
  Dense centred(x.rows, x.width());
  std::vector<double> means(x.width());
  job.for_each(x.width(), [&](std::size_t j) {
    means[j] = has_intercept ? Moments(x.column(j)).mean() : 0;
    standardise(x.column(j), means[j], 1, centred.column(j).data());
  });
  const double y_mean = has_intercept ? Moments(y).mean() : 0;
  std::vector<double> target(x.rows);
  standardise(y, y_mean, 1, target.data());

  // With s the spectrum, the fit is P·(Pᵀy / (s + α)), and a row's leverage is 1/n + Σ P² / (s + α).
  auto [scores, spectrum] = components_of(centred, job);
  const Dense projections = cross_products(scores.view(), as_matrix(target), job);
  Dense shrinkage(spectrum.size(), penalties.size());
  Dense weights = shrinkage;
  for (std::size_t a = 0; a < penalties.size(); ++a) {
    for (std::size_t k = 0; k < spectrum.size(); ++k) {
      shrinkage(k, a) = 1 / (spectrum[k] + penalties[a]);
      weights(k, a) = projections(k, 0) * shrinkage(k, a);
    }
  }
  Dense residuals = multiply(scores.view(), weights.view(), job);
  for (double& score : scores.values()) score *= score;
  const Dense leverages = multiply(scores.view(), shrinkage.view(), job);
  std::vector<double> errors;
  std::size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t a = 0; a < penalties.size(); ++a) {
    double error = 0;
    for (std::size_t i = 0; i < x.rows; ++i) {
      residuals(i, a) = target[i] - residuals(i, a);
      const double left_out =
          residuals(i, a) / (1 - (has_intercept ? 1 : 0) / static_cast<double>(x.rows) - leverages(i, a));
      error += left_out * left_out;
    }
    errors.push_back(error / static_cast<double>(x.rows));
    if (error < least) std::tie(least, best) = std::pair(error, a);
  }

  // At the optimum, Xᵀ·residuals = αβ.
  LinearModel model{.coefficients = cross_products(centred.view(), as_matrix(residuals.column(best)), job),
                    .penalty = penalties[best],
                    .errors = std::move(errors)};
  for (double& coefficient : model.coefficients.values()) coefficient /= model.penalty;
  model.intercepts = {y_mean - dot(means, model.coefficients.column(0))};
  return model;
}

}  // namespace tamis
