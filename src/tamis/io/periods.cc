#include "tamis/io/periods.h"

#include <algorithm>
#include <array>
#include <chrono>

namespace tamis {
namespace {

constexpr std::int64_t kDay = 86'400;

template <std::size_t Count>
std::int64_t place_of(std::string_view name, const std::array<std::string_view, Count>& names) {
  return std::ranges::find(names, name) - names.begin();
}

std::int64_t first_day_of_month(std::int64_t months) {
  const auto month =
      std::chrono::year(1970) / 1 + std::chrono::months(std::clamp<std::int64_t>(months, -99'999, 99'999));
  return std::chrono::sys_days(month / 1).time_since_epoch().count();
}

}  // namespace

Column period_starts(const Integers& periods, std::string_view frequency) {
  constexpr auto kMonths =
      std::to_array<std::string_view>({"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV"});
  constexpr auto kWeekdays = std::to_array<std::string_view>({"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"});
  frequency.remove_prefix(std::min(frequency.size(), frequency.find_first_not_of("0123456789")));
  const std::string_view unit = frequency.substr(0, frequency.find('-'));
  // The month in which a year ends, or the day on which a week does.
  const std::string_view end = frequency.substr(std::min(frequency.size(), unit.size() + 1));
  const auto times = [&](Clock clock, std::int64_t per_second, const auto& start) {
    const auto tick = [&](std::size_t row) -> std::int64_t {
      const bool is_sound =
          periods[row] != kIntegerGap && (per_second > 1 || std::abs(periods[row]) < (std::int64_t{1} << 38U));
      return is_sound ? start(periods[row]) : kIntegerGap;
    };
    return Times{Integers::generate(periods.size(), tick), per_second, clock};
  };
  if (const std::int64_t months = unit == "M" ? 1 : unit == "Q" ? 3 : unit == "Y" || unit == "A" ? 12 : 0) {
    const std::int64_t shift = place_of(end, kMonths) - 11;
    return times(Clock::date, 1, [&](std::int64_t n) { return kDay * first_day_of_month(n * months + shift); });
  }
  if (unit == "W")
    return times(Clock::date, 1, [&](std::int64_t n) { return kDay * (7 * n - 10 + place_of(end, kWeekdays) % 7); });
  if (unit == "D") return times(Clock::date, 1, [](std::int64_t n) { return kDay * n; });
  if (const std::int64_t seconds = unit == "h" || unit == "H"     ? 3600
                                   : unit == "min" || unit == "T" ? 60
                                   : unit == "s" || unit == "S"   ? 1
                                                                  : 0)
    return times(Clock::local, 1, [&](std::int64_t n) { return n * seconds; });
  if (const std::int64_t rate = unit == "ms" ? 1'000 : unit == "us" ? 1'000'000 : unit == "ns" ? 1'000'000'000 : 0)
    return times(Clock::local, rate, std::identity());
  return Opaque{periods.size(), "period"};
}

}  // namespace tamis
