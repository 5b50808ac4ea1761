#include "tamis/models/linear/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"

namespace tamis {

double total_of(std::span<const double> weights, std::size_t rows) {
  if (weights.empty()) return static_cast<double>(rows);
  if (weights.size() != rows) fail("there are {} rows but {} weights", rows, weights.size());
  const double total = std::reduce(weights.begin(), weights.end());
  if (std::ranges::min(weights) < 0 || total == 0 || !std::isfinite(total))
    fail("no weight may be negative, and not all may be zero");
  return total;
}

void check_weights_of(std::span<const Split> splits, std::span<const double> weights) {
  const auto counts = [&](std::uint32_t row) { return weights.empty() || weights[row] > 0; };
  for (const Split& split : splits) {
    if (std::ranges::none_of(split.training, counts) || std::ranges::none_of(split.held_out, counts))
      fail("in one of the splits, every weight is zero");
  }
}

}  // namespace tamis
