#include "tamis/linalg/cholesky.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/linalg/products.h"

namespace tamis {

void Cholesky::solve_lower(std::span<double> right) const {
  for (std::size_t i = 0; i < rows_.size(); ++i) right[i] = (right[i] - dot(right.first(i), rows_[i])) / rows_[i][i];
}

bool Cholesky::add(std::vector<double> products, bool forced) {
  const double floor = 1e-13 * products.back();
  solve_lower(products);
  const double pivot = products.back() - dot(std::span(products).first(rows_.size()), products);
  if (pivot < 1e4 * floor && !forced) return false;
  products.back() = std::sqrt(std::max(pivot, floor));
  rows_.push_back(std::move(products));
  return true;
}

// The rows after it are one too long, and Givens's rotations fold that back in. Several rows take each rotation at
// once, since within a row each waits for the last.
void Cholesky::remove(std::size_t place) {
  constexpr std::size_t kTogether = 4;
  rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(place));
  std::vector<std::array<double, 2>> rotations(rows_.size());
  const auto rotate = [&](double* row, std::size_t k) {
    const auto [cosine, sine] = rotations[k];
    const double first = row[k];
    row[k] = cosine * first + sine * row[k + 1];
    row[k + 1] = cosine * row[k + 1] - sine * first;
  };
  for (std::size_t first = place; first < rows_.size(); first += kTogether) {
    const std::size_t last = std::min(rows_.size(), first + kTogether);
    for (std::size_t k = place; k < first; ++k) {
      for (std::size_t i = first; i < last; ++i) rotate(rows_[i].data(), k);
    }
    for (std::size_t i = first; i < last; ++i) {
      std::vector<double>& row = rows_[i];
      for (std::size_t k = first; k < i; ++k) rotate(row.data(), k);
      const double length = std::sqrt(row[i] * row[i] + row[i + 1] * row[i + 1]);
      rotations[i] = {row[i] / length, row[i + 1] / length};
      row[i] = length;
      row.pop_back();
    }
  }
}

std::vector<double> Cholesky::solve(std::vector<double> right) const {
  solve_lower(right);
  for (std::size_t i = rows_.size(); i-- > 0;) {
    right[i] /= rows_[i][i];
    add_combination(std::array{rows_[i].data()}, std::array{-right[i]}, std::span(right).first(i));
  }
  return right;
}

}  // namespace tamis
