#include "tamis/stats/thinned_values.h"

#include <cmath>

#include "tamis/base/random.h"

namespace tamis {
namespace {

// `out` may be the start of `values`. Returns how many it wrote.
std::size_t thin(std::span<const double> values, std::size_t step, std::size_t salt, double* out) {
  std::size_t kept = 0;
  for (std::size_t first = 0; first < values.size(); first += step) {
    const std::size_t at = first + (((salt + kept) * kGoldenRatio >> 40U) & (step - 1));
    if (at < values.size()) out[kept++] = values[at];
  }
  return kept;
}

}  // namespace

void ThinnedValues::add(std::span<const double> more, std::size_t their_stride, std::size_t capacity,
                        std::size_t salt) {
  const auto widen = [&](std::size_t step) {
    values.resize(thin(values, step, values.size(), values.data()));
    stride *= step;
  };
  if (their_stride > stride) widen(their_stride / stride);
  if (their_stride == stride) {
    values.insert(values.end(), more.begin(), more.end());
  } else {
    const std::size_t before = values.size();
    values.resize(before + more.size() * their_stride / stride + 1);
    values.resize(before + thin(more, stride / their_stride, salt, values.data() + before));
  }
  while (values.size() > capacity) widen(2);
}

void ThinnedValues::drop_gaps() {
  std::erase_if(values, [](double value) { return std::isnan(value); });
}

}  // namespace tamis
