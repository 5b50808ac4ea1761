#include "tamis/stats/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tamis {
namespace {

// Bits that sort as the numbers do.
std::uint64_t to_ordered(double value) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return bits ^ ((0 - (bits >> 63U)) | kSign);
}

}  // namespace

// Keys of one word sort several times as fast as pairs. So the row takes the place of a value's lowest bits, and the
// few runs that only those bits would have parted are sorted again.
Sorted sort_values(std::span<const double> values) {
  const std::uint64_t low = std::bit_ceil(values.size()) - 1;
  std::vector<std::uint64_t> keys(values.size());
  std::size_t known = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    keys[known] = (to_ordered(values[row]) & ~low) | row;
    known += std::isnan(values[row]) ? 0 : 1;
  }
  hwy::VQSort(keys.data(), known, hwy::SortAscending());
  Sorted sorted{std::vector<double>(known), std::vector<std::uint32_t>(known)};
  const auto place = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      sorted.rows[i] = static_cast<std::uint32_t>(keys[i] & low);
      sorted.values[i] = values[sorted.rows[i]] + 0.0;
    }
  };
  place(0, known);
  for (std::size_t i = 1; i < known; ++i) {
    if (sorted.values[i - 1] <= sorted.values[i]) continue;
    std::size_t first = i;
    std::size_t last = i;
    while (first > 0 && (keys[first - 1] | low) == (keys[i] | low)) --first;
    while (last < known && (keys[last] | low) == (keys[i] | low)) ++last;
    for (std::size_t at = first; at < last; ++at)
      keys[at] = (to_ordered(sorted.values[at]) & low) << 32U | sorted.rows[at];
    hwy::VQSort(&keys[first], last - first, hwy::SortAscending());
    place(first, last);
    i = last;
  }
  return sorted;
}

}  // namespace tamis
