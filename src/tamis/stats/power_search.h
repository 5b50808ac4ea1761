#pragma once

#include <array>
#include <span>
#include <vector>

#include "tamis/stats/moments.h"

namespace tamis {

// Finds the power that makes Yeo and Johnson's transform of some values most likely to be normal. A sample gives a
// first guess, and each further pass over all the values takes one step of Newton's method. It is a mergeable state.
class PowerSearch {
 public:
  // Returns true if the power is known. `extent` is that of all the values.
  bool start(std::vector<double> sample, const Extent& extent);
  void update(std::span<const double> values);
  void merge(const PowerSearch& later);
  // Likewise.
  bool end_pass();

  double power() const { return power_; }

 private:
  void settle(double power);

  double power_ = 1;
  double low_ = 1;
  double high_ = 1;
  double unit_ = 1;  // A change of the power by this much changes the shape plainly.
  std::size_t passes_ = 0;
  Moments logs_;
  std::array<Moments, 3> trials_;  // Just below the power, at it, and just above.
};

}  // namespace tamis
