#pragma once

#include <array>
#include <map>
#include <span>

#include "tamis/stats/quantiles.h"

namespace tamis {

struct BoxPlot {
  std::array<double, 5> five{};  // The least value, the quartiles, and the greatest.
  Fences fences;                 // At 1.5 IQR.
  double low_whisker = std::numeric_limits<double>::infinity();
  double high_whisker = -std::numeric_limits<double>::infinity();
  std::size_t outside = 0;
  std::map<int, double> marks;  // The first value outside, in each two-hundredth of the range that has any.

  // From the five numbers. The rest is found by giving it the values, in parts or at once.
  explicit BoxPlot(const std::array<double, 5>& numbers);
  // If most values are equal the box has no width, and the others are not outliers.
  std::size_t outliers() const { return five[1] == five[3] ? 0 : outside; }
  void update(std::span<const double> values);
  void merge(const BoxPlot& later);
};

// Of finite values and gaps, of which some value is known.
BoxPlot box_plot(std::span<const double> values);

}  // namespace tamis
