// Mergeable moments, by the pairwise update of Chan, Golub and LeVeque (1983). They are accurate to a few units in the
// last place for any finite values, however large, small or far from zero.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/stats/kernels.h"

namespace tamis {

// A power of two that brings `magnitude` near 1. Multiplying by it is exact.
double unit_scale(double magnitude);

// The count, range, mean and deviation of the values that are not gaps.
class Moments {
 public:
  Moments() = default;
  explicit Moments(std::span<const double> values) { update(values); }

  void update(std::span<const double> values);
  void merge(const Moments& other);

  std::size_t count() const { return extent_.count; }
  double min() const { return extent_.min; }
  double max() const { return extent_.max; }
  // 0 without values.
  double mean() const { return (mean_ + mean_error_) / scale_; }
  // The population's standard deviation: exactly 0 if all values are equal.
  double deviation() const;

 private:
  Extent extent_;
  // The rest describe the values times `scale_`, so that squares neither overflow nor vanish.
  double scale_ = 1;
  double mean_ = 0;
  double mean_error_ = 0;  // What rounding took from the mean. It matters when the spread is tiny beside it.
  double squares_ = 0;
};

// Pearson's correlation over the rows where both values are present.
class Correlation {
 public:
  void update(std::span<const double> x, std::span<const double> y);
  void merge(const Correlation& other);
  // NaN if either is constant.
  double value() const;

 private:
  Moments x_;
  Moments y_;
  double r_ = 0;  // Kept in place of the covariance, which can overflow.
};

}  // namespace tamis
