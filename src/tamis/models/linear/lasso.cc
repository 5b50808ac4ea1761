#include "tamis/models/linear/lasso.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"

namespace tamis {

LassoPath::LassoPath(Matrix x, std::span<const double> y, Job job)
    : x_(std::move(x)), y_(y), has_products_(false), rows_(static_cast<double>(x_.rows)), job_(std::move(job)) {
  std::vector<double> squares(x_.width());
  for (std::size_t j = 0; j < x_.width(); ++j) squares[j] = dot(x_.column(j), x_.column(j));
  start(std::move(squares), dot(y, y));
}

LassoPath::LassoPath(const Dense& products, double rows, Job job)
    : x_(products.view()),
      y_(products.column(products.width() - 1)),
      has_products_(true),
      rows_(rows),
      job_(std::move(job)) {
  x_.columns.pop_back();
  std::vector<double> squares(x_.width());
  for (std::size_t j = 0; j < x_.width(); ++j) squares[j] = products(j, j);
  start(std::move(squares), y_.back());
}

void LassoPath::start(std::vector<double> squares, double y_squares) {
  tolerances_ = std::move(squares);
  for (double& tolerance : tolerances_) {
    tolerance = 1e-12 * std::sqrt(tolerance) * std::sqrt(y_squares) / rows_;
    if (!std::isfinite(tolerance)) fail("the values are too large for the Lasso. Scale them first");
  }
  coefficients_ = slopes_ = signs_ = std::vector<double>(x_.width());
  everything_.resize(x_.width());
  std::iota(everything_.begin(), everything_.end(), 0);
  update_slopes(everything_);
  for (const double slope : slopes_) largest_penalty_ = std::max(largest_penalty_, std::abs(slope));
  last_l1_ = largest_penalty_;
}

void LassoPath::keep_positive() {
  is_positive_ = true;
  last_l1_ = largest_penalty_ = std::max(0.0, std::ranges::max(slopes_));
}

Matrix LassoPath::columns_of(std::span<const std::size_t> columns) const {
  Matrix chosen{.rows = x_.rows};
  chosen.columns.reserve(columns.size());
  for (const std::size_t j : columns) chosen.columns.push_back(x_.columns[j]);
  return chosen;
}

// Of products, this gives the residuals' products with every column.
std::vector<double> LassoPath::residuals() const {
  std::vector<double> weights;
  weights.reserve(support_.size());
  for (const std::size_t j : support_) weights.push_back(-coefficients_[j]);
  std::vector<double> result(y_.begin(), y_.end());
  add_combination(columns_of(support_).columns, weights, result);
  return result;
}

void LassoPath::update_slopes(std::span<const std::size_t> columns) {
  const std::vector<double> rest = residuals();
  const Dense sums = has_products_ ? Dense() : cross_products(columns_of(columns), as_matrix(rest), job_);
  for (std::size_t i = 0; i < columns.size(); ++i)
    slopes_[columns[i]] = (has_products_ ? rest[columns[i]] : sums(i, 0)) / rows_;
}

// One that lies in the span of the support may join only alone. It then slides until another leaves.
void LassoPath::add_to_support(std::span<const std::size_t> columns) {
  std::vector<std::size_t> all = support_;
  all.insert(all.end(), columns.begin(), columns.end());
  const Dense sums = has_products_ ? Dense() : cross_products(columns_of(all), columns_of(columns), job_);
  std::vector<std::size_t> places(support_.size());  // In `all`.
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t i = 0, first = support_.size(); i < columns.size(); ++i) {
    const std::size_t j = columns[i];
    places.push_back(first + i);
    std::vector<double> products(places.size());
    for (std::size_t k = 0; k < places.size(); ++k)
      products[k] = (has_products_ ? x_(all[places[k]], j) : sums(places[k], i)) / rows_;
    products.back() += l2_;
    const bool may_force = i == 0 || signs_[j] != 0;
    if (!factor_.add(products, false) && (!may_force || !factor_.add(products, true))) {
      places.pop_back();
      continue;
    }
    support_.push_back(j);
    if (signs_[j] == 0) signs_[j] = slopes_[j] > 0 ? 1 : -1;
  }
}

// Moves towards the minimum for the support's signs until a coefficient reaches zero, and goes on without it.
void LassoPath::descend(double l1) {
  std::vector<double> pull;
  pull.reserve(support_.size());
  for (const std::size_t j : support_) pull.push_back(slopes_[j] - l1 * signs_[j] - l2_ * coefficients_[j]);
  while (!support_.empty()) {
    const std::vector<double> direction = factor_.solve(pull);
    double length = 1;
    std::size_t blocker = support_.size();
    for (std::size_t i = 0; (l1 > 0 || is_positive_) && i < support_.size(); ++i) {
      if (signs_[support_[i]] * (coefficients_[support_[i]] + length * direction[i]) >= 0) continue;
      length = std::max(0.0, -coefficients_[support_[i]] / direction[i]);
      blocker = i;
    }
    for (std::size_t i = 0; i < support_.size(); ++i) {
      coefficients_[support_[i]] += length * direction[i];
      pull[i] *= 1 - length;
    }
    if (blocker == support_.size()) return;
    coefficients_[support_[blocker]] = signs_[support_[blocker]] = 0;
    factor_.remove(blocker);
    support_.erase(support_.begin() + static_cast<std::ptrdiff_t>(blocker));
    pull.erase(pull.begin() + static_cast<std::ptrdiff_t>(blocker));
    job_.check();
  }
}

std::size_t LassoPath::solve(double l1, double l2) {
  if (std::exchange(l2_, l2) != l2) {
    factor_ = {};
    add_to_support(std::exchange(support_, {}));
  }
  // Tibshirani's strong rule names the columns that are likely to join. The others are looked at only when those are
  // done.
  const double likely = std::min(l1, 2 * l1 - std::exchange(last_l1_, l1));
  std::vector<std::size_t> watched;
  std::ranges::copy_if(everything_, std::back_inserter(watched),
                       [&](std::size_t j) { return signs_[j] != 0 || std::abs(slopes_[j]) >= likely; });
  const auto excess = [&](std::size_t j) {
    return (std::abs(slopes_[j] - l1 * signs_[j] - l2 * coefficients_[j]) - (signs_[j] == 0 ? l1 : 0)) / tolerances_[j];
  };
  const auto violators_among = [&](std::span<const std::size_t> columns) {
    std::vector<std::size_t> found;
    std::ranges::copy_if(columns, std::back_inserter(found), [&](std::size_t j) {
      return signs_[j] == 0 && tolerances_[j] > 0 && excess(j) > 1 && (!is_positive_ || slopes_[j] > 0);
    });
    std::ranges::stable_sort(found, std::greater(), excess);
    found.resize(std::min(found.size(), std::max<std::size_t>(10, support_.size() / 4)));
    return found;
  };
  // Solving again with the same support only refines rounding, which has a floor on nearly equal columns.
  for (std::size_t round = 0, refinements = 0; round < 1000 + 20 * x_.width(); ++round) {
    job_.check();
    descend(l1);
    update_slopes(watched);
    std::vector<std::size_t> violators = violators_among(watched);
    if (violators.empty() && refinements++ < 4 &&
        std::ranges::any_of(support_, [&](std::size_t j) { return excess(j) > 1; }))
      continue;
    if (violators.empty() && watched.size() < x_.width()) {
      update_slopes(everything_);
      violators = violators_among(everything_);
      watched.insert(watched.end(), violators.begin(), violators.end());
    }
    if (violators.empty()) return round + 1;
    add_to_support(violators);
    // Rounding can make a column seem to want in, and then send it out at once. Slowly, less is asked.
    for (const std::size_t j : violators) tolerances_[j] *= round > 100 ? 1.1 : 1;
    refinements = 0;
  }
  fail("the Lasso did not converge at the penalty {}", l1);
}

}  // namespace tamis
