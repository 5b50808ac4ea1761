#include "tamis/steps/core/sample_cost.h"

#include <algorithm>

#include "tamis/base/memory.h"

namespace tamis {
namespace {

constexpr double kCellBytes = 44;            // A cell, its ranks, its shadow's ranks and its z-score.
constexpr double kClassBytes = 24;           // A row's share of a class, as a target, a prediction and an error.
constexpr double kShallowForest = 40 * 255;  // Nodes, each of which holds a share for every class.
constexpr double kDeepForest = 35;           // The same for each row of a forest that is grown in full.
constexpr double kTermBytes = 50;            // For a byte of text, since most pairs of words occur once.
constexpr double kDictionaryBytes = 60e6;    // In a small sample nearly all do, and a dictionary grows fourfold.

}  // namespace

std::size_t SampleCost::rows_within(std::size_t memory, std::size_t most) const {
  return tamis::rows_within(memory - std::min(memory / 4 * 3, static_cast<std::size_t>(fixed)), per_row, most);
}

std::size_t fewest_sample_rows(std::size_t classes) { return std::max<std::size_t>(300, 3 * classes); }

SampleCost selection_cost(std::size_t width, std::size_t classes, std::string_view method) {
  const auto columns = static_cast<double>(width);
  const auto outputs = static_cast<double>(classes);
  const double cells = kCellBytes * (columns + 1) + kClassBytes * outputs;
  // The Lasso has a coefficient for each column and class, and SHAP a value for each of those in each row.
  const double coefficients = sizeof(double) * columns * outputs;
  if (method == "auto") return {coefficients + sizeof(double) * kShallowForest * outputs, cells};
  return {4 * coefficients,
          2 * cells + sizeof(double) * kDeepForest * (outputs + 4) + (method == "shap" ? 2 * coefficients : 0)};
}

SampleCost terms_cost(double text_bytes) { return {kDictionaryBytes, kTermBytes * text_bytes}; }

}  // namespace tamis
