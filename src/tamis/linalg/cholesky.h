#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tamis {

// The Cholesky factor of a matrix of products whose columns come and go, each in time that is the square of their
// number.
class Cholesky {
 public:
  // `products` are a new column's with the others, and last with itself. If it lies in their span it is added only when
  // `forced`, with a trace of ridge. Returns whether it was added.
  bool add(std::vector<double> products, bool forced);
  void remove(std::size_t place);
  std::vector<double> solve(std::vector<double> right) const;

 private:
  void solve_lower(std::span<double> right) const;

  std::vector<std::vector<double>> rows_;  // Of the lower triangle.
};

}  // namespace tamis
