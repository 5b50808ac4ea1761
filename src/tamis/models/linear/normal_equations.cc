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
  const double rows = design.total_weight();
  const std::size_t targets = design.width() - width;
  const RowBlocks blocks = design.blocks();
  const Dense products = gram(blocks, job);
  Dense system(width, width);
  copy_cells(products.view(), 0, 0, panel_of(system));
  for (std::size_t j = 0; j < design.width(); ++j) {
    const double squares = products(j, j);
    // Squares must neither overflow nor vanish, and must be far above what rounding the mean leaves in every row.
    const double least = std::max(1e-250, rows * std::pow(1e-8 * design.means()[j], 2));
    if (!(squares < 1e250) || (squares < least && (squares > 0 || penalty < 1e-100))) return std::nullopt;
    if (j < width) system(j, j) += penalty;
  }
  const std::optional<DenseCholesky> factor = DenseCholesky::of(std::move(system), job);
  const double condition = factor ? factor->condition() : kGap;
  if (!factor || !(condition < kWorstCondition)) return std::nullopt;
  Dense coefficients(width, targets);
  copy_cells(products.view(), 0, width, panel_of(coefficients));
  factor->solve(panel_of(coefficients));
  // Each correction from the rows' own residuals leaves about condition · ε of the error.
  for (int corrections = condition < 1e4 ? 0 : condition < 1e8 ? 1 : 2; corrections > 0; --corrections) {
    Dense weights(blocks.width, targets);
    copy_cells(coefficients.view(), 0, 0, panel_of(weights).with_rows(0, width));
    for (std::size_t k = 0; k < targets; ++k) weights(width + k, k) = -1;
    Dense slopes(width, targets);
    copy_cells(gram_times(blocks, panel_of(weights), job).view(), 0, 0, panel_of(slopes));
    for (std::size_t i = 0; i < slopes.values().size(); ++i) slopes.values()[i] += penalty * coefficients.values()[i];
    factor->solve(panel_of(slopes));
    std::ranges::transform(coefficients.values(), slopes.values(), coefficients.values().begin(), std::minus());
  }
  return model_of(design.means(), std::move(coefficients), penalty);
}

LinearModel model_of(std::span<const double> means, Dense coefficients, double penalty) {
  LinearModel model{.coefficients = std::move(coefficients), .penalty = penalty};
  for (std::size_t k = 0, features = model.coefficients.rows(); k < model.coefficients.width(); ++k)
    model.intercepts.push_back(means[features + k] - dot(model.coefficients.column(k), means.first(features)));
  return model;
}

}  // namespace tamis
