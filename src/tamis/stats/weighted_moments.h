// Moments of columns whose rows have weights, or whose zeros are left out.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/stats/moments.h"
#include "tamis/table/matrix.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

// Of the values that are not gaps, and whose weight is above 0.
struct WeightedMoments {
  double weight = 0;
  double mean = 0;
  double deviation = 0;  // The population's: exactly 0 if all values are equal.
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  static WeightedMoments of(const Moments& moments) {
    return {static_cast<double>(moments.count()), moments.mean(), moments.deviation(), moments.min(), moments.max()};
  }
  void merge(const WeightedMoments& other);
};

// For each column. `weights` has one for each row, or is empty. `x` may have any stride.
std::vector<WeightedMoments> weighted_moments(const Matrix& x, std::span<const double> weights, const Job& job);
std::vector<WeightedMoments> weighted_moments(const SparseLines& x, bool by_rows, std::span<const double> weights,
                                              const Job& job);

}  // namespace tamis
