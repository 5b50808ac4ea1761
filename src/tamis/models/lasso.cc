#include "tamis/models/lasso.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/stats/products.h"

namespace tamis {
namespace {

constexpr double kTolerance = 1e-10;  // Of the largest penalty.
constexpr int kMostSweeps = 100'000;
constexpr int kSweepsPerSolve = 8;

}  // namespace

LassoPath::LassoPath(Matrix x, std::span<const double> y, Job job)
    : x_(std::move(x)),
      job_(std::move(job)),
      y_(y),
      start_slopes_(cross_products(x_, as_matrix(y), job_).values()),
      coefficients_(x_.width()) {
  for (double& slope : start_slopes_) {
    slope /= static_cast<double>(x_.rows);
    largest_penalty_ = std::max(largest_penalty_, std::abs(slope));
  }
}

void LassoPath::solve(double penalty) {
  descend(penalty);
  while (admit_violators(penalty)) descend(penalty);
}

// Adds to the working set the columns outside it that most want to move. Returns false if none does.
bool LassoPath::admit_violators(double penalty) {
  std::vector<double> slopes = start_slopes_;
  for (std::size_t k = 0; k < working_.size(); ++k) {
    const double coefficient = coefficients_[working_[k]];
    for (std::size_t j = 0; coefficient != 0 && j < slopes.size(); ++j) slopes[j] -= coefficient * products_[k][j];
  }
  for (const std::size_t j : working_) slopes[j] = 0;
  std::vector<std::size_t> violators;
  for (std::size_t j = 0; j < slopes.size(); ++j) {
    if (std::abs(slopes[j]) > penalty + kTolerance * largest_penalty_) violators.push_back(j);
  }
  std::ranges::stable_sort(violators, std::greater(), [&](std::size_t j) { return std::abs(slopes[j]); });
  violators.resize(std::min(violators.size(), std::max<std::size_t>(12, working_.size())));

  Matrix joining{.rows = x_.rows};
  for (const std::size_t j : violators) joining.columns.push_back(x_.columns[j]);
  Dense products = cross_products(x_, joining, job_);
  for (double& product : products.values()) product /= static_cast<double>(x_.rows);
  for (std::size_t k = 0; k < violators.size(); ++k) {
    working_.push_back(violators[k]);
    products_.emplace_back(products.column(k).begin(), products.column(k).end());
  }
  return !violators.empty();
}

void LassoPath::descend(double penalty) {
  std::vector<double> slopes(working_.size());
  for (std::size_t k = 0; k < working_.size(); ++k) {
    slopes[k] = start_slopes_[working_[k]];
    for (const std::size_t j : working_) slopes[k] -= coefficients_[j] * products_[k][j];
  }
  for (int sweeps = 1; sweep(penalty, slopes) > kTolerance * largest_penalty_; ++sweeps) {
    if (sweeps == kMostSweeps) fail("the Lasso did not converge at penalty {}", penalty);
    if (sweeps % kSweepsPerSolve == 0) solve_on_support(penalty, slopes);
    job_.check();
  }
}

void LassoPath::move(std::size_t member, double value, std::vector<double>& slopes) {
  const double change = value - std::exchange(coefficients_[working_[member]], value);
  if (change == 0) return;
  for (std::size_t k = 0; k < working_.size(); ++k) slopes[k] -= change * products_[member][working_[k]];
}

// One round of coordinate descent. Returns the largest change of a coordinate's own slope.
double LassoPath::sweep(double penalty, std::vector<double>& slopes) {
  double largest = 0;
  for (std::size_t k = 0; k < working_.size(); ++k) {
    const double curvature = products_[k][working_[k]];
    const double old = coefficients_[working_[k]];
    const double pull = slopes[k] + curvature * old;
    const double value = std::abs(pull) <= penalty ? 0 : (pull - std::copysign(penalty, pull)) / curvature;
    largest = std::max(largest, std::abs(value - old) * curvature);
    move(k, value, slopes);
  }
  return largest;
}

// With signs fixed the objective is quadratic. This moves towards its minimum until a coefficient reaches zero, and
// starts again without it. A trace of ridge makes a singular support slide until one does.
void LassoPath::solve_on_support(double penalty, std::vector<double>& slopes) {
  for (bool blocked = true; blocked;) {
    std::vector<std::size_t> support;
    for (std::size_t k = 0; k < working_.size(); ++k) {
      if (coefficients_[working_[k]] != 0) support.push_back(k);
    }
    const auto size = static_cast<Eigen::Index>(support.size());
    const auto member = [&](Eigen::Index i) { return support[static_cast<std::size_t>(i)]; };
    const auto coefficient = [&](Eigen::Index i) { return coefficients_[working_[member(i)]]; };
    Eigen::MatrixXd curvature(size, size);
    Eigen::VectorXd pull(size);
    for (Eigen::Index i = 0; i < size; ++i) {
      for (Eigen::Index j = 0; j < size; ++j) curvature(j, i) = products_[member(i)][working_[member(j)]];
      curvature(i, i) *= 1 + 1e-11;
      pull(i) = slopes[member(i)] - std::copysign(penalty, coefficient(i));
    }
    const Eigen::LLT<Eigen::MatrixXd> factors(curvature);
    if (factors.info() != Eigen::Success) return;
    const Eigen::VectorXd direction = factors.solve(pull);
    double length = 1;
    Eigen::Index blocker = size;
    for (Eigen::Index i = 0; i < size; ++i) {
      if (coefficient(i) * (coefficient(i) + length * direction(i)) >= 0) continue;
      length = -coefficient(i) / direction(i);
      blocker = i;
    }
    for (Eigen::Index i = 0; i < size; ++i) {
      move(member(i), i == blocker ? 0 : coefficient(i) + length * direction(i), slopes);
    }
    blocked = blocker < size;
    job_.check();
  }
}

std::vector<double> LassoPath::residuals() const {
  Matrix columns{.rows = x_.rows, .columns = {y_.data()}};
  std::vector<double> weights = {1};
  for (const std::size_t j : working_) {
    if (coefficients_[j] == 0) continue;
    columns.columns.push_back(x_.columns[j]);
    weights.push_back(-coefficients_[j]);
  }
  return std::move(multiply(columns, as_matrix(weights), job_).values());
}

}  // namespace tamis
