// The searches behind continuous mutual information.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/stats/sorting.h"

namespace tamis {

// Finite values in order, with an index by value. It counts the values near a point in constant time, unless they
// crowd.
class Axis {
 public:
  explicit Axis(std::span<const double> values);

  std::span<const double> values() const { return std::span(padded_).subspan(1, rows_.size()); }
  const std::vector<std::uint32_t>& rows() const { return rows_; }

  // For each centre, the number of values that are strictly nearer than its radius.
  void count_within(std::span<const double> centres, const double* radii, std::uint32_t* counts) const;

 private:
  std::vector<double> padded_;  // With infinities before and after.
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> starts_;  // Of buckets of equal width.
  double buckets_per_unit_ = 0;
};

// Points of the plane, each with the distance to its k-th nearest other, by the larger of the two differences.
struct Radii {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> radius;
};

// The axes hold the same rows, which are more than `k`. The points come in an order of their own.
Radii find_radii(const Axis& x, const Axis& y, std::size_t k);

}  // namespace tamis
