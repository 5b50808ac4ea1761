// Principal components, for the step "merge" and for a matrix by itself.
#pragma once

#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/panel.h"
#include "tamis/steps/core/options.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

struct Components {
  Dense weights;  // A column for each, and a row for each input.
  std::vector<double> deviations;
  std::vector<double> shares;  // Of the variance.
};

// Fails if the matrix of products, with a `side` of the rows or the columns, would be too large or give too few.
void check_side(std::size_t side, std::size_t width, const Options& options);

// `sums` are the products of the centred columns over `unit` or, if it `has_rows`, those cells with a column for each
// row.
Components components_of(Dense sums, bool has_rows, std::size_t rows, double unit, const Options& options,
                         const Job& job);

// The next two take a matrix of any stride, without gaps, and cost far less for each column than a recipe does.
Components components_of(const Matrix& x, std::vector<double>& means, const Options& options, const Job& job);
// (x − centres) · weights.
void project(const Matrix& x, std::span<const double> centres, const Matrix& weights, Panel out, const Job& job);

// The same two for a sparse matrix, which is never written out.
Components components_of(const SparseMatrix& x, std::vector<double>& means, const Options& options, const Job& job);
Dense project(const SparseLines& rows, std::span<const double> centres, ConstPanel weights, const Job& job);

}  // namespace tamis
