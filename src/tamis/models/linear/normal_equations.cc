#include "tamis/models/linear/normal_equations.h"

#include <algorithm>
#include <cmath>

#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"

namespace tamis {
namespace {

constexpr double kWorstCondition = 1e11;

}  // namespace

std::optional<LinearModel> solve_normal_equations(const Design& design, double penalty, const Job& job) {
  if (!design.is_tall()) return std::nullopt;
  const std::size_t width = design.features();
  const auto rows = static_cast<double>(design.rows());
  const RowBlocks blocks = design.blocks();
  const Dense products = gram(blocks, job);
  Dense system(width, width);
  copy_cells(products.view(), 0, 0, panel_of(system));
  for (std::size_t j = 0; j <= width; ++j) {
    const double squares = products(j, j);
    // Squares must neither overflow nor vanish, and must be far above what rounding the mean leaves in every row.
    const double least = std::max(1e-250, rows * std::pow(1e-8 * design.means()[j], 2));
    if (!(squares < 1e250) || (squares < least && (squares > 0 || penalty < 1e-100))) return std::nullopt;
    if (j < width) system(j, j) += penalty;
  }
  const std::optional<DenseCholesky> factor = DenseCholesky::of(std::move(system), job);
  const double condition = factor ? factor->condition() : kGap;
  if (!factor || !(condition < kWorstCondition)) return std::nullopt;
  const std::span<const double> with_target = products.column(width).first(width);
  std::vector<double> coefficients(with_target.begin(), with_target.end());
  factor->solve(as_panel(coefficients));
  // Each correction from the rows' own residuals leaves about condition · ε of the error.
  for (int corrections = condition < 1e4 ? 0 : condition < 1e8 ? 1 : 2; corrections > 0; --corrections) {
    std::vector<double> weights = coefficients;
    weights.insert(weights.end(), {-1, 0});
    std::vector<double> slopes = gram_times(blocks, as_panel(weights), job).values();
    slopes.resize(width);
    for (std::size_t j = 0; j < width; ++j) slopes[j] += penalty * coefficients[j];
    factor->solve(as_panel(slopes));
    std::ranges::transform(coefficients, slopes, coefficients.begin(), std::minus());
  }
  return model_of(design, std::move(coefficients), penalty);
}

LinearModel model_of(const Design& design, std::vector<double> coefficients, double penalty) {
  LinearModel model{.coefficients = Dense(design.features(), 1),
                    .intercepts = {design.means().back() - dot(coefficients, design.means())},
                    .penalty = penalty};
  model.coefficients.values() = std::move(coefficients);
  return model;
}

}  // namespace tamis
