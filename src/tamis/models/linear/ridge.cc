#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/linalg/blas.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/linalg/spectrum.h"
#include "tamis/models/linear.h"
#include "tamis/models/linear/normal_equations.h"
#include "tamis/models/linear/ridge_path.h"
#include "tamis/models/linear/weights.h"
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
std::optional<Components> components_of(const CentredMatrix& x, std::span<const double> constant, double penalty,
                                        const Job& job) {
  Components found{.is_tall = x.rows() > x.width() + 1};
  Dense products = x.gram(!found.is_tall, job);
  const auto is_sound = [&](const std::vector<double>& values) {
    const auto [least, most] = std::ranges::minmax(values);
    return std::isfinite(std::reduce(values.begin(), values.end())) && most <= kWorstCondition * (least + penalty);
  };
  std::vector<double> diagonal(products.rows());
  for (std::size_t k = 0; k < diagonal.size(); ++k) diagonal[k] = products(k, k);
  if (!is_sound(diagonal)) return std::nullopt;
  if (!found.is_tall && !constant.empty()) {
    found.constant_value = Moments(diagonal).mean();
    for (std::size_t j = 0; j < x.rows(); ++j)
      add_combination(std::array{constant.data()}, std::array{found.constant_value * constant[j]}, products.column(j));
  }
  found.spectrum = spectrum_of(std::move(products));
  return is_sound(found.spectrum.values) ? std::optional(std::move(found)) : std::nullopt;
}

// With s the spectrum, let P be XV if the table is tall and the eigenvectors if it is wide. Then P·(Pᵀy / (s + α)) is
// the fit, or the residuals over α; and Σ P² / (s + α) gives a row's leverage h, or (1 − h) over α.
struct Shrunken {
  Shrunken(std::span<const double> spectrum, const Dense& projections, std::span<const double> penalties)
      : shrinkage(spectrum.size(), penalties.size() + 1),
        weights(spectrum.size(), penalties.size() * projections.width()) {
    const double least = std::ranges::min(penalties);
    for (std::size_t i = 0; i < spectrum.size(); ++i) {
      for (std::size_t a = 0; a < penalties.size(); ++a) {
        shrinkage(i, a) = 1 / (spectrum[i] + penalties[a]);
        for (std::size_t k = 0; k < projections.width(); ++k)
          weights(i, a * projections.width() + k) = projections(i, k) * shrinkage(i, a);
      }
      shrinkage(i, penalties.size()) =
          (1 + 1e7 * kEpsilon * spectrum[0] / (spectrum[i] + least)) / (spectrum[i] + least);
    }
  }

  Dense shrinkage;  // A last column bounds the leverage with its rounding, which must leave the digits of 1 − h.
  Dense weights;
};

}  // namespace

Dense decision_values(const LinearModel& model, const Matrix& x, const Job& job) {
  Dense values = multiply(x, model.coefficients.view(), job);
  for (std::size_t k = 0; k < values.width(); ++k) {
    for (double& value : values.column(k)) value += model.intercepts[k];
  }
  return values;
}

std::vector<double> constant_vector(std::span<const double> weights, std::size_t rows, bool has_intercept) {
  const double total = total_of(weights, rows);
  std::vector<double> constant(has_intercept ? rows : 0);
  for (std::size_t row = 0; row < constant.size(); ++row)
    constant[row] = std::sqrt((weights.empty() ? 1 : weights[row]) / total);
  return constant;
}

std::optional<RidgePath> ridge_path_by_spectrum(const CentredMatrix& x, ConstPanel targets,
                                                std::span<const double> constant, std::span<const double> penalties,
                                                const Job& job) {
  constexpr std::size_t kRows = 512;
  if (penalties.empty() || std::ranges::min(penalties) <= 0) misuse("ridge needs penalties above zero");
  if (x.rows() < 2) fail("ridge regression needs at least two rows");
  const std::optional<Components> components = components_of(x, constant, std::ranges::min(penalties), job);
  if (!components) return std::nullopt;
  const bool is_tall = components->is_tall;
  const Dense& vectors = components->spectrum.vectors;
  const Dense projections = is_tall ? cross_products(vectors.view(), x.transposed_times(targets, job).view(), job)
                                    : cross_products(vectors.view(), targets.view(), job);
  const Shrunken shrunken(components->spectrum.values, projections, penalties);
  const RowBlocks blocks = is_tall
                               ? x.times(panel_of(vectors))
                               : RowBlocks{x.rows(), x.rows(), [view = vectors.view()](std::size_t first, Panel block) {
                                             copy_cells(view, first, 0, block);
                                           }};
  Dense sums(x.rows(), shrunken.weights.width());
  RidgePath path{.errors = sums};
  std::atomic<bool> is_sound = true;
  job.for_each((x.rows() + kRows - 1) / kRows, [&](std::size_t index) {
    const std::size_t first = index * kRows;
    const std::size_t count = std::min(kRows, x.rows() - first);
    Reals room(count * blocks.width);
    const Panel scores{room.writable(), count, blocks.width};
    blocks.fill(first, scores);
    multiply(scores, Form::plain, panel_of(shrunken.weights), Form::plain, panel_of(sums).with_rows(first, count));
    for (double& score : std::span(room.writable(), room.size())) score *= score;
    Dense diagonals(count, penalties.size() + 1);
    multiply(scores, Form::plain, panel_of(shrunken.shrinkage), Form::plain, panel_of(diagonals));
    for (std::size_t i = 0, row = first; i < count; ++i, ++row) {
      const double share = constant.empty() ? 0 : constant[row] * constant[row];
      if (is_tall && !(share + diagonals(i, penalties.size()) < 1)) is_sound = false;
      for (std::size_t a = 0, j = 0; a < penalties.size(); ++a) {
        for (std::size_t k = 0; k < targets.width; ++k, ++j)
          path.errors(row, j) =
              is_tall ? (targets.column(k)[row] - sums(row, j)) / (1 - share - diagonals(i, a))
                      : sums(row, j) / (diagonals(i, a) - share / (components->constant_value + penalties[a]));
      }
    }
  });
  if (!is_sound) return std::nullopt;
  path.coefficients =
      is_tall ? multiply(vectors.view(), shrunken.weights.view(), job) : x.transposed_times(panel_of(sums), job);
  return path;
}

RidgePath fit_ridge_path(const Design& design, std::span<const double> penalties, const Job& job) {
  constexpr std::size_t kRows = 256;
  const RowBlocks blocks = design.blocks();
  Reals room(blocks.rows * blocks.width);
  const Panel cells{room.writable(), blocks.rows, blocks.width};
  job.sized_for(room.size() / 4).for_each((cells.rows + kRows - 1) / kRows, [&](std::size_t index) {
    blocks.fill(index * kRows, cells.with_rows(index * kRows, std::min(kRows, cells.rows - index * kRows)));
  });
  std::optional<RidgePath> path =
      ridge_path_by_spectrum(CentredDense(cells.with_columns(0, design.features())),
                             cells.with_columns(design.features(), design.targets().width()),
                             constant_vector(design.weights(), design.rows(), design.has_intercept()), penalties, job);
  return path ? std::move(*path) : ridge_path_by_qr(design, penalties, job);
}

LinearModel fit_ridge(const Matrix& x, std::span<const double> y, std::span<const double> penalties, const Job& job,
                      bool has_intercept) {
  const Design design(x, as_matrix(y), has_intercept, job);
  const RidgePath path = fit_ridge_path(design, penalties, job);
  std::vector<double> errors(penalties.size());
  for (std::size_t a = 0; a < errors.size(); ++a)
    errors[a] = dot(path.errors.column(a), path.errors.column(a)) / static_cast<double>(x.rows);
  const auto best = static_cast<std::size_t>(std::ranges::min_element(errors) - errors.begin());
  const std::span<const double> coefficients = path.coefficients.column(best);
  return model_of(design.means(), {x.width(), std::vector(coefficients.begin(), coefficients.end())}, penalties[best]);
}

}  // namespace tamis
