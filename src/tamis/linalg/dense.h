// Dense products and factors on all cores. Work is cut by its shape alone, so the threads cannot change a digit.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/blas.h"

namespace tamis {

// A matrix that is made a block of rows at a time, and never held.
struct RowBlocks {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::function<void(std::size_t first, Panel block)> fill;
};

// AᵀA or, from A's rows, AAᵀ.
Dense gram(const RowBlocks& a, const Job& job);
Dense gram(ConstPanel a, const Job& job);
Dense gram_of_rows(ConstPanel a, const Job& job);
// The lower half of AᵀA, to single precision, in half the time.
Buffer<float> rough_gram(const RowBlocks& a, const Job& job);
// The lower half of `sums` gets factor · a · aᵀ, with `a` in its form.
template <class Cell>
void add_lower_square(PanelOf<const std::type_identity_t<Cell>> a, Form form, double factor, PanelOf<Cell> sums,
                      const Job& job);
// AᵀA·x, with the digits that forming AᵀA would lose.
Dense gram_times(const RowBlocks& a, ConstPanel x, const Job& job);
// The R of A's QR factorisation, which has its products and is square.
Dense triangular_factor(const RowBlocks& a, const Job& job);

// AB.
Dense product(ConstPanel a, ConstPanel b, const Job& job);

// As `factor_in_place`.
template <class Cell>
bool factor_by_tiles(PanelOf<Cell> square, const Job& job);

// The Cholesky factor of a symmetric matrix that has been scaled to a diagonal of ones.
class DenseCholesky {
 public:
  // From the lower half. Nothing unless it is positive definite.
  static std::optional<DenseCholesky> of(Dense matrix, const Job& job);

  // Multiplies each column by the matrix's inverse.
  void solve(Panel right) const;
  // A matrix W, for which WWᵀ is the inverse.
  Dense inverse_root() const;
  // Of the scaled matrix, which is what decides the digits of a solution.
  double condition() const { return condition_number(panel_of(lower_), norm_); }

 private:
  void scale(Panel columns) const;

  Dense lower_;
  std::vector<double> scales_;
  double norm_ = 0;
};

}  // namespace tamis
