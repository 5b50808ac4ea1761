// Lags and rolling statistics of the rows in a timeline. Rows of one group and time make a period. A row reads only
// earlier periods.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tamis/stats/timeline.h"

namespace tamis {

inline constexpr std::int64_t kMonthKeys = 1 << 22;  // More than the seconds in a month.

// A distance back in time.
struct Offset {
  enum class Unit : std::uint8_t { periods, seconds, months };
  Unit unit = Unit::periods;
  double amount = 1;

  // From "7", "36h" or "12mo". Anything else is an error.
  static Offset parse(const std::string& text);
  // Its shortest spelling, which `parse` reads.
  std::string text() const;
  auto operator<=>(const Offset&) const = default;
};

enum class Statistic : std::uint8_t { mean, sd, min, max, sum, count };
inline constexpr std::array<std::string_view, 6> kStatisticNames = {"mean", "sd", "min", "max", "sum", "count"};

// The places from `first` up to `last`.
struct PlaceRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

class Periods {
 public:
  // As a timeline takes them.
  Periods(std::size_t rows, const Column* time, const Levels* groups, const Job& job);

  std::size_t places() const { return timeline_.places(); }
  // `places()` for a row without a time.
  std::span<const std::uint32_t> place_of_row() const { return place_of_row_; }
  // A column's values, place by place.
  Reals in_order(const Reals& values) const;

  // For each of `queries`, which are rising places, or else for every place: what lies `horizon` or more before it,
  // and is exactly `offset` before it or, for a window, within the last `offset` of that. Durations need dates.
  Buffer<PlaceRange> ranges(std::span<const std::uint32_t> queries, Offset horizon, Offset offset, bool is_lag) const;

 private:
  // What an offset is subtracted from, and the amount in the same unit.
  std::pair<const std::int64_t*, std::int64_t> scale_for(Offset offset) const;
  // The same, but months keep the day. A month's first period counts as its start.
  std::pair<const std::int64_t*, std::int64_t> scale_for_horizon(Offset horizon) const;
  void find_months() const;

  Timeline timeline_;
  Buffer<std::uint32_t> place_of_row_;
  // For each place.
  Integers periods_;
  Times times_;
  mutable Integers months_;
  mutable Integers months_and_days_;
  mutable std::once_flag has_months_;
};

// Of the known values in each range. Neither end of the ranges may fall. Without enough values, or a finite result, it
// is a gap. The standard deviation is a sample's.
void roll(std::span<const double> values, std::span<const PlaceRange> ranges, Statistic statistic, double* out);

}  // namespace tamis
