// Products of columns that lie anywhere, which BLAS cannot take. Their tiles are fixed, so that the number of threads
// cannot change a digit. No value may be a gap.
#pragma once

#include <array>
#include <span>

#include "tamis/base/job.h"
#include "tamis/linalg/panel.h"
#include "tamis/table/matrix.h"

namespace tamis {

double dot(std::span<const double> a, std::span<const double> b);

// AᵀB, for matrices with the same rows.
Dense cross_products(const Matrix& a, const Matrix& b, const Job& job);

// The sum of some columns, each times its weight. A row's digits do not depend on the other rows.
void combine(std::span<const double* const> columns, std::span<const double> weights, std::span<double> out);

// The same for each of several lists of weights.
void combine(std::span<const double* const> columns, std::span<const double* const> weights, Panel out);
// The same, added to what `out` holds.
void add_combination(std::span<const double* const> columns, std::span<const double> weights, std::span<double> out);

inline void add_scaled(std::span<double> to, double factor, std::span<const double> from) {
  add_combination(std::array{from.data()}, std::array{factor}, to);
}

// Ax, from the lower half of a symmetric A.
template <class Cell>
void multiply_symmetric(PanelOf<const Cell> lower, std::span<const double> x, std::span<double> out, const Job& job);

// AB, where `b` has a row for each column of `a`.
Dense multiply(const Matrix& a, const Matrix& b, const Job& job);

}  // namespace tamis
