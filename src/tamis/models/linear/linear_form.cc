#include "tamis/models/linear/linear_form.h"

#include <cmath>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/select/rankings.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLevels = 100;

}  // namespace

LinearForm::LinearForm(const GroupedMatrix& raw, Gaps gaps, const Job& job) : x{.groups = raw.groups} {
  const std::size_t rows = raw.matrix.rows;
  std::vector<Codes> codes(raw.matrix.width());
  std::vector<std::pair<std::size_t, std::int32_t>> made;  // A column, and any level.
  for (std::size_t j = 0; j < codes.size(); ++j) {
    if (!raw.is_category(j)) {
      made.emplace_back(j, 0);
      continue;
    }
    codes[j] = codes_of(Reals(raw.matrix.column(j), nullptr));
    const std::vector<std::size_t> order =
        best_first(std::vector<double>(codes[j].counts.begin(), codes[j].counts.end()));
    const bool has_gaps = std::ranges::count(codes[j].of_row, kLevelGap) > 0;
    for (const std::size_t level :
         std::span(order).first(order.size() == 2 && !has_gaps ? 1 : std::min(kMostLevels, order.size())))
      made.emplace_back(j, level);
    if (has_gaps) made.emplace_back(j, kLevelGap);
  }
  cells = Dense(rows, made.size());
  job.for_each(made.size(), [&](std::size_t i) {
    const auto [j, level] = made[i];
    const std::span<double> out = cells.column(i);
    for (std::size_t row = 0; row < rows; ++row)
      out[row] = codes[j].of_row.empty() ? raw.matrix(row, j) : codes[j].of_row[row] == level ? 1 : 0;
    const Moments moments(out);
    if (gaps == Gaps::become_mean) to_z_scores(out, moments, out);
    if (gaps == Gaps::stay && moments.deviation() > 0)
      standardise(out, moments.mean(), moments.deviation(), out.data());
  });
  x.matrix = cells.view();
  for (const auto& entry : made) x.group_of.push_back(raw.group_of[entry.first]);
}

std::vector<double> LinearForm::effects(const Dense& coefficients) const {
  std::vector<double> sizes;
  std::vector<double> sum(cells.rows());
  for (const std::vector<std::size_t>& columns : x.columns_by_group()) {
    double variance = 0;
    for (std::size_t k = 0; k < coefficients.width(); ++k) {
      std::ranges::fill(sum, 0);
      for (const std::size_t j : columns)
        add_combination({&x.matrix.columns[j], 1}, std::array{coefficients(j, k)}, sum);
      variance += dot(sum, sum) / static_cast<double>(sum.size() * coefficients.width());
    }
    sizes.push_back(std::sqrt(variance));
  }
  return sizes;
}

Dense linear_targets(const Labels& labels) {
  Dense targets(labels.values.size(), labels.classes > 2 ? labels.classes : 1);
  for (std::size_t k = 0; k < targets.width(); ++k) {
    for (std::size_t row = 0; row < targets.rows(); ++row)
      targets(row, k) = labels.classes <= 2 ? labels.values[row] : labels.class_at(row) == k ? 1 : 0;
    to_z_scores(targets.column(k), Moments(targets.column(k)), targets.column(k));
  }
  return targets;
}

std::vector<std::size_t> entry_order(const Dense& rows, const GroupedMatrix& x, std::size_t count, const Job& job) {
  Matrix columns = rows.view();
  columns.columns.resize(x.group_of.size());
  std::vector<LassoPath> paths;
  double largest = 0;
  for (std::size_t k = columns.width(); k < rows.width(); ++k)
    largest = std::max(largest, paths.emplace_back(columns, rows.column(k), job).largest_penalty());
  std::vector<std::size_t> order;
  std::vector<bool> has_entered(x.groups);
  for (int step = 1; step <= 180 && order.size() < std::min(count, x.groups); ++step) {
    // Of those that enter in one step, the larger came first.
    std::vector<double> sizes(x.groups);
    for (LassoPath& path : paths) {
      path.solve(largest * std::pow(0.95, step));
      for (std::size_t j = 0; j < columns.width(); ++j)
        sizes[x.group_of[j]] += has_entered[x.group_of[j]] ? 0 : std::abs(path.coefficients()[j]);
    }
    for (auto top = std::ranges::max_element(sizes); *top > 0 && order.size() < count;
         *top = 0, top = std::ranges::max_element(sizes))
      has_entered[order.emplace_back(static_cast<std::size_t>(top - sizes.begin()))] = true;
  }
  return order;
}

}  // namespace tamis
