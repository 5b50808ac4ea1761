#include "tamis/stats/timeline.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/table/levels.h"

namespace tamis {

Timeline::Timeline(std::size_t rows, const Column* time, const Levels* groups) {
  if (time == nullptr) {
    ticks_ = Integers::generate(rows, [](std::size_t row) { return static_cast<std::int64_t>(row); });
  } else if (const auto* times = std::get_if<Times>(time)) {
    ticks_ = times->ticks;
    ticks_per_second_ = static_cast<double>(times->ticks_per_second);
  } else if (const auto* integers = std::get_if<Integers>(time)) {
    ticks_ = *integers;
  } else {
    reals_ = std::get<Reals>(*time);
  }
  const auto is_earlier = [&](std::uint32_t a, std::uint32_t b) {
    return reals_.empty() ? ticks_[a] < ticks_[b] : reals_[a] < reals_[b];
  };
  std::vector<LevelRows> parts(1, {.rows = std::vector<std::uint32_t>(rows)});
  std::iota(parts[0].rows.begin(), parts[0].rows.end(), 0U);
  if (groups != nullptr) parts = rows_by_level(*groups);
  for (auto& [name, part] : parts) {
    if (time != nullptr) std::erase_if(part, [&](std::uint32_t row) { return is_gap(*time, row); });
    if (!std::ranges::is_sorted(part, is_earlier)) std::ranges::stable_sort(part, is_earlier);
    order_.insert(order_.end(), part.begin(), part.end());
    group_ends_.push_back(order_.size());
  }
}

// Ticks are subtracted as integers, since a double cannot tell one nanosecond of today from the next.
double Timeline::distance(std::uint32_t earlier, std::uint32_t later) const {
  if (!reals_.empty()) return reals_[later] / 2 - reals_[earlier] / 2;
  return static_cast<double>(static_cast<std::uint64_t>(ticks_[later]) - static_cast<std::uint64_t>(ticks_[earlier]));
}

template <class Visit>
void Timeline::for_each_gap(const Column& column, LongestGap longest, const Visit& visit) const {
  for (std::size_t group = 0, start = 0; group < group_ends_.size(); start = group_ends_[group++]) {
    const std::size_t end = group_ends_[group];
    for (std::size_t first = start, last = start; first < end; first = ++last) {
      while (last < end && is_gap(column, order_[last])) ++last;
      if (last == first) continue;
      const double span = distance(order_[first > start ? first - 1 : first], order_[last < end ? last : last - 1]);
      if (static_cast<double>(last - first) > longest.rows || span / ticks_per_second_ > longest.seconds) continue;
      for (std::size_t at = first; at < last; ++at)
        visit(order_[at], order_[first > start ? first - 1 : at], order_[last < end ? last : at]);
    }
  }
}

Column Timeline::fill(const Column& column, Neighbour method, LongestGap longest) const {
  if (method == Neighbour::linear) {
    Reals values = Reals::copy_of(std::get<Reals>(column));
    for_each_gap(column, longest, [&](std::uint32_t row, std::uint32_t before, std::uint32_t after) {
      if (before == row || after == row) return;
      const double span = distance(before, after);
      values.writable()[row] = std::lerp(values[before], values[after], span > 0 ? distance(before, row) / span : 0.5);
    });
    return values;
  }
  std::vector<std::uint32_t> donors(size(column));
  std::iota(donors.begin(), donors.end(), 0U);
  for_each_gap(column, longest, [&](std::uint32_t row, std::uint32_t before, std::uint32_t after) {
    const bool before_is_nearer = before != row && (after == row || distance(before, row) <= distance(row, after));
    donors[row] = (method == Neighbour::nearest ? before_is_nearer : method == Neighbour::previous) ? before : after;
  });
  return take(column, donors);
}

}  // namespace tamis
