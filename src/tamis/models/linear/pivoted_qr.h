// A QR factorisation by Householder's reflections, with the largest remaining column as each pivot (Businger and Golub,
// 1965). The rank is judged by each column's own rounding, so that units cannot change it.
#pragma once

#include <span>
#include <vector>

#include "tamis/models/linear/fold_products.h"

namespace tamis {

// X = Q·diag(pivots)·Uᵀ, for a design's centred features. The first `rank` columns of Q span them. No entry of U is
// above 1 in size, so the pivots hold all that units and near dependence do to the condition of X.
//
// With an intercept, Q has one column fewer than the rows, and all are orthogonal to the constant.
class PivotedQr {
 public:
  // The design has one target. Unless it `keeps_rows`, a tall one is first reduced to a triangle with the same
  // products, which is several times faster, and Q then has the rows of that.
  PivotedQr(const Design& design, bool keeps_rows, const Job& job);
  PivotedQr(const PivotedQr&) = delete;
  PivotedQr& operator=(const PivotedQr&) = delete;
  ~PivotedQr() = default;

  std::size_t rank() const { return pivots_.size(); }
  const std::vector<double>& pivots() const { return pivots_; }  // Positive, and falling.
  const Dense& factor() const { return factor_; }                // U, with a row for each feature.
  // The feature of each pivot. In this order, U is a lower triangle.
  const std::vector<std::size_t>& order() const { return order_; }
  // Qᵀy.
  std::span<const double> target() const { return cells_.column(factor_.rows()).subspan(constants_); }

  // Qᵀv, and Qv.
  std::vector<double> to_coordinates(std::vector<double> column) const;
  std::vector<double> from_coordinates(std::span<const double> coordinates) const;

 private:
  // I − weight·vvᵀ, on as many of the last rows as v has.
  struct Reflection {
    std::span<const double> vector;
    double weight;

    void apply(std::span<double> column) const;
  };

  // Adds the reflection that leaves only the first of `values`, and returns that. They become its vector.
  double add_reflection(std::span<double> values);

  Dense cells_;
  std::size_t constants_ = 0;  // 1 if the first reflection is that of the constant.
  std::vector<double> ones_;
  std::vector<Reflection> reflections_;
  std::vector<double> pivots_;
  std::vector<std::size_t> order_;
  Dense factor_;
};

}  // namespace tamis
