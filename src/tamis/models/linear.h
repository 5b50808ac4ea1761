#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/labels.h"
#include "tamis/models/linear/fold_products.h"
#include "tamis/table/matrix.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

struct LinearModel {
  Dense coefficients;  // A row for each feature. One column for numbers or two classes, else one for each class.
  std::vector<double> intercepts;
  double penalty = 0;
  std::size_t iterations = 1;
};

// Xβ + b.
Dense decision_values(const LinearModel& model, const Matrix& x, const Job& job);

// Ridge regression, with scikit-learn's objective ‖y − Xβ − b‖² + α‖β‖², at the α among `penalties` with the least
// leave-one-out error. It takes time in the cube of the rows or the columns, whichever are fewer. It works from
// the products of the columns where those keep enough digits, and otherwise from their QR factors.
LinearModel fit_ridge(const Matrix& x, std::span<const double> y, std::span<const double> penalties, const Job& job,
                      bool has_intercept = true);

// The same at one penalty, which may be 0. Of several solutions it gives the shortest. The model
// has a column for each of the design's targets. It too works from products where it can.
LinearModel fit_least_squares(const Design& design, double penalty, const Job& job);

struct LogisticOptions {
  double penalty = 1;  // scikit-learn's 1 / C.
  double l1_penalty = 0;
  double tolerance = 1e-8;  // On the gradient of the mean loss, for columns of about unit size.
  bool has_intercept = true;
  std::span<const double> weights;  // One for each row, or empty.
  const LinearModel* start = nullptr;
};

// Logistic regression, multinomial beyond two classes, that minimises the summed log loss + penalty · ‖β‖² / 2 +
// l1_penalty · ‖β‖₁. `x` may have any stride. Failing to converge is an error.
LinearModel fit_logistic(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job);

LinearModel fit_logistic(const SparseMatrix& x, const Labels& labels, const LogisticOptions& options, const Job& job);

// A column of probabilities for each class.
Dense class_probabilities(const LinearModel& model, const Matrix& x, const Job& job);

}  // namespace tamis
