#include "tamis/models/linear/sparse_ridge.h"

#include <algorithm>

namespace tamis {
namespace {

constexpr int kSteps = 10;

void add_to(std::span<const double> from, double* __restrict to) {
  for (std::size_t k = 0; k < from.size(); ++k) to[k] += from[k];
}

// One for each regression.
std::vector<double> dots(const Dense& a, const Dense& b) {
  std::vector<double> sums(a.rows());
  for (std::size_t j = 0; j < a.width(); ++j) {
    for (std::size_t k = 0; k < a.rows(); ++k) sums[k] += a(k, j) * b(k, j);
  }
  return sums;
}

// XᵀW·v, where `value_of(row, out)` adds each row's v to zeros.
template <class ValueOf>
Dense weighted_sums(const BinaryRows& x, const Dense& weights, const ValueOf& value_of) {
  Dense sums(weights.rows(), x.width);
  std::vector<double> own(weights.rows());
  for (std::size_t row = 0; row < x.rows(); ++row) {
    std::ranges::fill(own, 0);
    value_of(row, own.data());
    for (std::size_t k = 0; k < own.size(); ++k) own[k] *= weights(k, row);
    for (const std::uint32_t j : x[row]) add_to(own, sums.column(j).data());
  }
  return sums;
}

double quotient(double a, double b) { return b > 0 ? a / b : 0; }

}  // namespace

Dense fit_sparse_ridges(const BinaryRows& x, const Dense& weights, const Dense& targets, double penalty) {
  const std::size_t count = weights.rows();
  const Dense diagonal = weighted_sums(x, weights, [&](std::size_t, double* out) { std::fill_n(out, count, 1); });
  Dense residual = weighted_sums(x, weights, [&](std::size_t row, double* out) { add_to(targets.column(row), out); });
  Dense solution(count, x.width);
  Dense direction(count, x.width);
  std::vector<double> last(count);
  for (int step = 0; step < kSteps; ++step) {
    Dense scaled = residual;
    for (std::size_t i = 0; i < scaled.values().size(); ++i) scaled.values()[i] /= diagonal.values()[i] + penalty;
    const std::vector<double> sizes = dots(residual, scaled);
    for (std::size_t j = 0; j < x.width; ++j) {
      for (std::size_t k = 0; k < count; ++k)
        direction(k, j) = scaled(k, j) + quotient(sizes[k], last[k]) * direction(k, j);
    }
    Dense image = weighted_sums(x, weights, [&](std::size_t row, double* out) {
      for (const std::uint32_t j : x[row]) add_to(direction.column(j), out);
    });
    for (std::size_t i = 0; i < image.values().size(); ++i) image.values()[i] += penalty * direction.values()[i];
    const std::vector<double> curvatures = dots(direction, image);
    for (std::size_t j = 0; j < x.width; ++j) {
      for (std::size_t k = 0; k < count; ++k) {
        solution(k, j) += quotient(sizes[k], curvatures[k]) * direction(k, j);
        residual(k, j) -= quotient(sizes[k], curvatures[k]) * image(k, j);
      }
    }
    last = sizes;
  }
  return solution;
}

}  // namespace tamis
