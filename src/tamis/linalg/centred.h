// A matrix whose rows have had the means taken away, and have then been multiplied by the roots of their weights.
#pragma once

#include <span>
#include <vector>

#include "tamis/linalg/dense.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

class CentredMatrix {
 public:
  virtual ~CentredMatrix() = default;

  virtual std::size_t rows() const = 0;
  virtual std::size_t width() const = 0;
  // XᵀX, or XXᵀ.
  virtual Dense gram(bool of_rows, const Job& job) const = 0;
  // XV. The matrix and `v` must outlive it.
  virtual RowBlocks times(ConstPanel v) const = 0;
  // XᵀU.
  virtual Dense transposed_times(ConstPanel u, const Job& job) const = 0;
};

// From such cells, which must outlive it.
class CentredDense final : public CentredMatrix {
 public:
  explicit CentredDense(ConstPanel cells) : cells_(cells) {}

  std::size_t rows() const override { return cells_.rows; }
  std::size_t width() const override { return cells_.width; }
  Dense gram(bool of_rows, const Job& job) const override;
  RowBlocks times(ConstPanel v) const override;
  Dense transposed_times(ConstPanel u, const Job& job) const override;

 private:
  ConstPanel cells_;
};

// A column whose values all lie near its mean would lose their digits in products. It has no zeros, so it can be stored
// less that mean, which then becomes 0. Either form of the matrix may be absent.
void centre_offset_columns(SparseMatrix& cells, std::span<double> means);

// The cells stay as they are, and each product allows for the means.
class CentredSparse final : public CentredMatrix {
 public:
  // `means` are the weighted ones, or zeros. `weights` may be empty.
  CentredSparse(SparseMatrix cells, std::vector<double> means, std::span<const double> weights);

  std::size_t rows() const override { return cells_.rows(); }
  std::size_t width() const override { return cells_.width(); }
  Dense gram(bool of_rows, const Job& job) const override;
  RowBlocks times(ConstPanel v) const override;
  Dense transposed_times(ConstPanel u, const Job& job) const override;

  // XV, whole.
  Dense times(ConstPanel v, const Job& job) const;

 private:
  SparseMatrix cells_;
  std::vector<double> means_;
  std::vector<double> roots_;
};

}  // namespace tamis
