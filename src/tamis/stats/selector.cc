#include "tamis/stats/selector.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

// As std::nth_element, for few values. It has no branch for each, and is then faster than vectors are.
void select_among_few(std::span<double> values, std::size_t rank) {
  std::array<double, kFewValuesToSelect> parted;
  while (values.size() > 1) {
    const auto [low, high] = std::minmax(values.front(), values.back());
    const double pivot = std::min(std::max(values[values.size() / 2], low), high);
    // Each value is written to both ends, and one end then moves past it. The pivot's copies are left in the middle.
    std::size_t below = 0;
    std::size_t last = values.size() - 1;
    for (const double value : values) {
      parted[below] = parted[last] = value;
      below += static_cast<std::size_t>(value < pivot);
      last -= static_cast<std::size_t>(value > pivot);
    }
    std::fill_n(parted.begin() + below, last + 1 - below, pivot);
    std::copy_n(parted.begin(), values.size(), values.begin());
    if (rank >= below && rank <= last) return;
    values = rank < below ? values.first(below) : values.subspan(last + 1);
    rank -= rank < below ? 0 : last + 1;
  }
}

}  // namespace

Selector::Selector(std::span<double> values, std::size_t ranks)
    : values_(values), is_sorted_(values.size() <= 256 && ranks > 2) {
  if (is_sorted_) hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
}

double Selector::operator()(std::size_t rank) {
  if (is_sorted_ || rank + 1 == placed_) return values_[rank];
  const std::size_t first = rank < placed_ ? 0 : placed_;
  const std::span<double> rest = values_.subspan(first);
  if (rank == first) {
    std::iter_swap(rest.begin(), std::ranges::find(rest, extent_of(rest).min));
  } else if (rest.size() <= kFewValuesToSelect) {
    select_among_few(rest, rank - first);
  } else {
    hwy::VQSelect(rest.data(), rest.size(), rank - first, hwy::SortAscending());
  }
  placed_ = rank + 1;
  return values_[rank];
}

double median_of_few(std::span<const double> values) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::array<double, kFewValuesToSelect> known;
  const std::size_t count = bracket(values, -kInfinity, kInfinity, known.data()).inside;
  if (count == 0) return std::numeric_limits<double>::quiet_NaN();
  Selector value_at({known.data(), count}, 2);
  const double lower = value_at((count - 1) / 2);
  return std::lerp(lower, value_at(count / 2), 0.5) + 0.0;
}

}  // namespace tamis
