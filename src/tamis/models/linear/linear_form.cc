#include "tamis/models/linear/linear_form.h"

#include <cmath>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLevels = 100;

std::vector<double> levels_with_columns(std::span<const double> cells) {
  const Codes codes = codes_of(Reals(cells, nullptr));
  std::vector<double> values(codes.counts.size());
  bool has_gaps = false;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    has_gaps |= codes.of_row[row] == kLevelGap;
    if (codes.of_row[row] != kLevelGap) values[static_cast<std::size_t>(codes.of_row[row])] = cells[row];
  }
  const std::vector<std::size_t> order = best_first(std::vector<double>(codes.counts.begin(), codes.counts.end()));
  std::vector<double> levels;
  for (const std::size_t code :
       std::span(order).first(order.size() == 2 && !has_gaps ? 1 : std::min(kMostLevels, order.size())))
    levels.push_back(values[code]);
  if (has_gaps) levels.push_back(kGap);
  return levels;
}

}  // namespace

void LinearForm::Term::read(const Matrix& raw, std::span<double> out) const {
  for (std::size_t row = 0; row < raw.rows; ++row) {
    const double cell = raw(row, column);
    out[row] = !level ? cell : cell == *level || (std::isnan(cell) && std::isnan(*level)) ? 1 : 0;
  }
}

void LinearForm::Term::scale(Gaps gaps, std::span<double> values) const {
  if (spread > 0) standardise(values, centre, spread, values.data());
  if (gaps == Gaps::become_mean)
    spread > 0 ? void(fill_gaps(values, 0, values.data())) : void(std::ranges::fill(values, 0));
}

LinearForm::LinearForm(const GroupedMatrix& raw, Gaps gaps, const Job& job, Indicators indicators)
    : x{.groups = raw.groups}, gaps_(gaps) {
  for (std::size_t j = 0; j < raw.matrix.width(); ++j) {
    if (!raw.is_category(j)) {
      terms_.push_back({j});
      continue;
    }
    for (const double level : levels_with_columns(raw.matrix.column(j))) terms_.push_back({j, level});
  }
  cells = Dense(raw.matrix.rows, terms_.size());
  job.for_each(terms_.size(), [&](std::size_t i) {
    Term& term = terms_[i];
    term.read(raw.matrix, cells.column(i));
    const Moments moments(cells.column(i));
    const bool keeps_size = indicators == Indicators::keep_size && (term.level || raw.is_indicator(term.column));
    term.centre = moments.mean();
    term.spread = keeps_size && moments.deviation() > 0 ? 1 : moments.deviation();
    term.scale(gaps, cells.column(i));
  });
  x.matrix = cells.view();
  for (const Term& term : terms_) x.group_of.push_back(raw.group_of[term.column]);
}

Dense LinearForm::of(const Matrix& raw, const Job& job) const {
  Dense result(raw.rows, terms_.size());
  job.for_each(terms_.size(), [&](std::size_t i) {
    terms_[i].read(raw, result.column(i));
    terms_[i].scale(gaps_, result.column(i));
  });
  return result;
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
