// The Lasso and the elastic net, with scikit-learn's objective: ‖y − Xβ‖² / 2n + l1·‖β‖₁ + l2·‖β‖² / 2.
//
// It is an active-set method (Osborne, Presnell and Turlach, 2000). With the support and its signs fixed, the optimum
// is one linear solve, by a Cholesky factor that is updated as columns join and leave. It stops only when the
// conditions for the optimum hold for every column, so the answer does not depend on their order.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/cholesky.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Follows the solution as the penalty changes; each solve starts from the last.
class LassoPath {
 public:
  // From centred columns, which must outlive it. A wide table then never needs a matrix of all pairs.
  LassoPath(Matrix x, std::span<const double> y, Job job);
  // From the products of such columns, with y as the last, over `rows` rows. They must outlive it.
  LassoPath(const Dense& products, double rows, Job job);

  // Before the first solve: no coefficient may be negative.
  void keep_positive();
  // The least l1 at which every coefficient is zero.
  double largest_penalty() const { return largest_penalty_; }

  // Moves to the optimum, and returns the number of iterations. Failing to reach it is an error.
  std::size_t solve(double l1, double l2 = 0);

  const std::vector<double>& coefficients() const { return coefficients_; }
  // Only for a path that has the columns.
  std::vector<double> residuals() const;

 private:
  void start(std::vector<double> squares, double y_squares);
  Matrix columns_of(std::span<const std::size_t> columns) const;
  void update_slopes(std::span<const std::size_t> columns);
  void add_to_support(std::span<const std::size_t> columns);
  void descend(double l1);

  Matrix x_;  // Or the products.
  std::span<const double> y_;
  bool has_products_;
  bool is_positive_ = false;
  double rows_;
  Job job_;
  double largest_penalty_ = 0;
  double last_l1_ = 0;
  double l2_ = 0;
  std::vector<std::size_t> everything_;
  std::vector<double> coefficients_;
  std::vector<double> slopes_;      // Xᵀ(y − Xβ) / n.
  std::vector<double> tolerances_;  // For each of those.
  std::vector<double> signs_;       // 0 outside the support.
  std::vector<std::size_t> support_;
  Cholesky factor_;
};

}  // namespace tamis
