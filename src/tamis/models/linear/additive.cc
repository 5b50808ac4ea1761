#include "tamis/models/linear/additive.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/linalg/products.h"
#include "tamis/stats/order.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostClasses = 4;
constexpr std::size_t kSweeps = 5;
constexpr double kLevelSmoothing = 10;

Dense targets_of(const Labels& labels) {
  const std::size_t rows = labels.values.size();
  std::vector<double> counts(labels.classes);
  for (std::size_t row = 0; row < rows && labels.classes > 0; ++row) ++counts[labels.class_at(row)];
  const std::vector<std::size_t> commonest = best_first(counts);
  const std::vector<double> ends = quantiles_of(labels.values, {0.005, 0.995});
  Dense targets(rows, labels.classes > 2 ? std::min(kMostClasses, labels.classes) : 1);
  for (std::size_t k = 0; k < targets.width(); ++k) {
    for (std::size_t row = 0; row < rows; ++row) {
      targets(row, k) = labels.classes > 0  ? (labels.class_at(row) == commonest[k] ? 1 : 0)
                        : ends[0] < ends[1] ? std::clamp(labels.values[row], ends[0], ends[1])
                                            : labels.values[row];
    }
    to_z_scores(targets.column(k), Moments(targets.column(k)), targets.column(k));
  }
  return targets;
}

void remove_multiple(std::span<const double> standard, std::span<double> residuals) {
  const double slope = -dot(standard, residuals) / static_cast<double>(residuals.size());
  add_combination(std::array{standard.data()}, {&slope, 1}, residuals);
}

// `means` are those that were removed so far. A gap is the first level.
void refit_levels(std::span<const double> codes, std::vector<double>& means, std::span<double> residuals) {
  const auto level = [&](std::size_t row) {
    return std::isnan(codes[row]) ? 0 : static_cast<std::size_t>(codes[row]) + 1;
  };
  means.resize(static_cast<std::size_t>(std::max(0.0, extent_of(codes).max)) + 2);
  std::vector<double> sums(means.size());
  std::vector<double> counts(means.size(), kLevelSmoothing);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    sums[level(row)] += residuals[row] += means[level(row)];
    ++counts[level(row)];
  }
  std::ranges::transform(sums, counts, means.begin(), std::divides());
  for (std::size_t row = 0; row < codes.size(); ++row) residuals[row] -= means[level(row)];
}

// Every category, and the numbers that go best with the target, as far as the rows allow.
void backfit(const GroupedMatrix& x, std::span<double> residuals) {
  const std::size_t rows = residuals.size();
  std::vector<double> strengths(x.matrix.width());
  std::vector<double> standard(rows);
  for (std::size_t j = 0; j < strengths.size(); ++j) {
    to_z_scores(x.matrix.column(j), Moments(x.matrix.column(j)), standard);
    strengths[j] = x.is_category(j) ? -1 : std::abs(dot(standard, residuals));
  }
  std::vector<std::size_t> order = best_first(strengths);
  Dense numbers(rows, std::min({order.size() - x.categories.size(), rows / 10, std::size_t{100}}));
  for (std::size_t i = 0; i < numbers.width(); ++i)
    to_z_scores(x.matrix.column(order[i]), Moments(x.matrix.column(order[i])), numbers.column(i));
  std::vector<std::vector<double>> means(std::min(x.categories.size(), rows / 50));
  for (std::size_t sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t i = 0; i < numbers.width(); ++i) remove_multiple(numbers.column(i), residuals);
    for (std::size_t i = 0; i < means.size(); ++i) refit_levels(x.matrix.column(x.categories[i]), means[i], residuals);
  }
}

}  // namespace

Dense additive_residuals(const GroupedMatrix& x, const Labels& labels, const Job& job) {
  Dense residuals = targets_of(labels);
  job.for_each(residuals.width(), [&](std::size_t k) { backfit(x, residuals.column(k)); });
  return residuals;
}

void remove_line(std::span<const double> values, std::span<double> residuals) {
  std::vector<double> standard(values.size());
  to_z_scores(values, Moments(values), standard);
  remove_multiple(standard, residuals);
}

}  // namespace tamis
