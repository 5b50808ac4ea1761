#include "tamis/evaluate/box_plot.h"

#include <algorithm>
#include <cmath>

namespace tamis {

BoxPlot::BoxPlot(const std::array<double, 5>& numbers) : five(numbers), fences(fences_of(five[1], five[3], 1.5)) {}

void BoxPlot::update(std::span<const double> values) {
  for (const double value : values) {
    if (value >= fences.low && value <= fences.high) {
      low_whisker = std::min(low_whisker, value);
      high_whisker = std::max(high_whisker, value);
    } else if (std::isfinite(value)) {
      ++outside;
      marks.try_emplace(static_cast<int>(200 * ((value / 2 - five[0] / 2) / (five[4] / 2 - five[0] / 2))), value);
    }
  }
}

void BoxPlot::merge(const BoxPlot& later) {
  low_whisker = std::min(low_whisker, later.low_whisker);
  high_whisker = std::max(high_whisker, later.high_whisker);
  outside += later.outside;
  marks.insert(later.marks.begin(), later.marks.end());
}

BoxPlot box_plot(std::span<const double> values) {
  std::array<double, 5> five{};
  std::ranges::copy(quantiles_of(values, {0, 0.25, 0.5, 0.75, 1}), five.begin());
  BoxPlot box(five);
  box.update(values);
  return box;
}

}  // namespace tamis
