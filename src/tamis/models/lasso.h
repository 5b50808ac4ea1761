// The Lasso, with scikit-learn's objective: ‖y − Xβ‖² / 2n + α‖β‖₁.
//
// Coordinate descent (Friedman, Hastie and Tibshirani, 2010) runs on a working set, whose cross-products are computed
// as columns join it, so a wide table never needs a matrix of all pairs. Once signs have settled, a linear solve on the
// support finishes the job. It stops only when the conditions for the optimum hold for every column.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Follows the solution as the penalty changes; each solve starts from the last.
class LassoPath {
 public:
  // The columns of `x`, and `y`, are centred, and must outlive the path.
  LassoPath(Matrix x, std::span<const double> y, Job job);

  // The least penalty at which every coefficient is zero.
  double largest_penalty() const { return largest_penalty_; }

  // Moves to the optimum at `penalty`. Failing to reach it is an error.
  void solve(double penalty);

  const std::vector<double>& coefficients() const { return coefficients_; }
  std::vector<double> residuals() const;

 private:
  bool admit_violators(double penalty);
  void descend(double penalty);
  double sweep(double penalty, std::vector<double>& slopes);
  void solve_on_support(double penalty, std::vector<double>& slopes);
  void move(std::size_t member, double value, std::vector<double>& slopes);

  Matrix x_;
  Job job_;
  std::span<const double> y_;
  std::vector<double> start_slopes_;  // Xᵀy / n.
  double largest_penalty_ = 0;
  std::vector<double> coefficients_;
  std::vector<std::size_t> working_;
  std::vector<std::vector<double>> products_;  // Xᵀx / n for each column of the working set.
};

}  // namespace tamis
