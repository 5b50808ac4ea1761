// What logistic regression minimises.
#pragma once

#include <optional>
#include <vector>

#include "tamis/linalg/centred.h"
#include "tamis/linalg/dense.h"
#include "tamis/models/linear.h"
#include "tamis/stats/weighted_moments.h"

namespace tamis {

// The mean loss as a function of one vector: for each class its coefficients, and then its intercept. They are those of
// columns that are centred and brought to about unit curvature, so that units and offsets do not slow the search.
class LogLoss {
 public:
  struct Point {
    std::vector<double> position;
    std::vector<double> gradient;  // Of the smooth part.
    std::vector<double> slope;     // The least of the whole loss's subgradients.
    double loss = 0;
  };

  // `x` may have any stride. The labels, options and job must outlive it.
  LogLoss(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job);
  LogLoss(const SparseMatrix& x, const Labels& labels, const LogisticOptions& options, const Job& job);

  // The entries for each class, and the classes that have them.
  std::size_t width() const { return spreads_.size() + 1; }
  std::size_t outputs() const { return shares_.width(); }
  // Whether an entry has an L1 penalty.
  bool has_kink(std::size_t i) const { return options_->l1_penalty > 0 && i % width() < spreads_.size(); }

  // Null stands for zeros.
  std::vector<double> position_of(const LinearModel* model) const;
  LinearModel model_at(const std::vector<double>& position) const;
  Point at(std::vector<double> position);

  // Whether the next two may be called. They would write out a sparse matrix.
  bool has_curvature() const { return !sparse_; }
  // The next two describe the last point that `at` was given, and leave out an L1 penalty.
  // The curvature of one class, averaged over the classes and estimated from a sample of the rows.
  std::optional<DenseCholesky> class_curvature() const;
  // The exact curvature of the whole position.
  std::optional<DenseCholesky> curvature() const;
  // About how many calls of `at` cost as much as `class_curvature`.
  std::size_t class_curvature_cost() const;

  // Moving a feature's coefficients for all the classes at once changes only the penalty, and has no curvature to guide
  // the search. This takes each feature to the least penalty.
  std::vector<double> with_least_penalty(std::vector<double> position) const;

 private:
  LogLoss(std::size_t rows, std::span<const WeightedMoments> columns, const Labels& labels,
          const LogisticOptions& options, const Job& job);

  // Each gives the gradient without the penalty, and then that loss.
  std::vector<double> dense_gradient(const std::vector<double>& position);
  std::vector<double> sparse_gradient(const std::vector<double>& position);
  std::size_t rows() const { return shares_.rows(); }
  std::size_t blocks() const { return (rows() + block_rows_ - 1) / block_rows_; }
  ConstPanel block(std::size_t index) const;
  std::size_t sample_rows() const;
  // The weighted products of the columns, from about `sample` rows.
  Dense weighted_products(const std::vector<double>& weights, std::size_t sample) const;
  // The curvature that the L2 penalty gives an entry of a class.
  double stiffness(std::size_t j) const;

  std::span<const double> labels_;
  const LogisticOptions* options_;
  const Job* job_;
  std::vector<double> weights_;  // They sum to 1.
  double total_;                 // Of the given weights.
  std::vector<double> centres_;
  std::vector<double> spreads_;
  std::vector<double> inverse_spreads_;
  std::size_t block_rows_;
  Reals cells_;                          // Block after block, each with a last column for the intercept.
  std::optional<CentredSparse> sparse_;  // In their place.
  Dense shares_;                         // The probabilities at the last point.
};

}  // namespace tamis
