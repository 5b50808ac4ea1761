// Linear models of a sparse matrix, which is never written out.
#pragma once

#include <span>
#include <vector>

#include "tamis/linalg/centred.h"
#include "tamis/models/elastic_net.h"
#include "tamis/models/linear/ridge_path.h"

namespace tamis {

// What `Design` is for dense columns.
struct SparseDesign {
  // `row_weights` may be empty. They and the targets must outlive it.
  SparseDesign(SparseMatrix cells, Matrix given_targets, bool centres, const Job& job,
               std::span<const double> row_weights = {});

  CentredSparse centred() const;
  // Less their means, and times the roots of the weights.
  Dense centred_targets() const;

  SparseMatrix x;
  Matrix targets;
  bool has_intercept;
  std::span<const double> weights;
  double total_weight;
  std::vector<double> means;    // Of the features and then the targets. Zeros without an intercept.
  std::vector<double> squares;  // For each of them, the weighted sum of squares about that mean.
};

// These mean what their namesakes for a `Design` do. The first is by conjugate gradients, the second takes the
// products of up to 10,000 rows or columns, and the third is by coordinate descent.
LinearModel fit_least_squares(const SparseDesign& design, double penalty, const Job& job);
RidgePath fit_ridge_path(const SparseDesign& design, std::span<const double> penalties, const Job& job);
NetPath fit_net_path(const SparseDesign& design, std::span<const Split> splits, const NetOptions& options,
                     const Job& job);

}  // namespace tamis
