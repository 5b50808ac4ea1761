#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace tamis {

// The positions of the scores from the highest. Equal ones keep their order.
inline std::vector<std::size_t> best_first(std::span<const double> scores) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return scores[i]; });
  return order;
}

}  // namespace tamis
