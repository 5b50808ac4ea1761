#include "tamis/table/calendar.h"

#include <chrono>
#include <cmath>
#include <numbers>

namespace tamis {
namespace {

double days_into_year(std::chrono::sys_days date) {
  return static_cast<double>((date - std::chrono::sys_days(std::chrono::year_month_day(date).year() / 1 / 1)).count());
}

// Whole seconds and their fraction are taken apart, so that the result does not depend on the size of a tick.
double part_of(DatePart part, std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t per_day = ticks_per_second * 86'400;
  const std::int64_t day = ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
  const std::int64_t rest = ticks % per_day + (ticks % per_day < 0 ? per_day : 0);
  const std::int64_t whole_seconds = rest / ticks_per_second;
  const double seconds = static_cast<double>(whole_seconds) +
                         static_cast<double>(rest % ticks_per_second) / static_cast<double>(ticks_per_second);
  const std::chrono::sys_days date{std::chrono::days(day)};
  const auto civil = [&] { return std::chrono::year_month_day(date); };
  const auto weekday = [&] { return std::chrono::weekday(date).iso_encoding(); };
  const auto wave = [&](DatePart sine, double turns) {
    return part == sine ? std::sin(2 * std::numbers::pi * turns) : std::cos(2 * std::numbers::pi * turns);
  };
  switch (part) {
    case DatePart::days:
      return static_cast<double>(day) + seconds / 86'400;
    case DatePart::year:
      return int{civil().year()};
    case DatePart::month:
      return unsigned{civil().month()};
    case DatePart::day:
      return unsigned{civil().day()};
    case DatePart::weekday:
      return weekday();
    case DatePart::week:  // A week belongs to the year of its Thursday.
      return std::floor(days_into_year(date + std::chrono::days(4 - static_cast<int>(weekday()))) / 7) + 1;
    case DatePart::day_of_year:
      return days_into_year(date) + 1;
    case DatePart::month_sin:
    case DatePart::month_cos:
      return wave(DatePart::month_sin, (unsigned{civil().month()} - 1) / 12.0);
    case DatePart::weekday_sin:
    case DatePart::weekday_cos:
      return wave(DatePart::weekday_sin, (weekday() - 1) / 7.0);
    case DatePart::day_of_year_sin:
    case DatePart::day_of_year_cos:
      return wave(DatePart::day_of_year_sin, days_into_year(date) / (civil().year().is_leap() ? 366 : 365));
    case DatePart::hour:
      return seconds / 3600;
    case DatePart::minute:
      return std::floor(static_cast<double>(whole_seconds % 3600) / 60);
    case DatePart::second:
      return static_cast<double>(whole_seconds % 60);
    default:
      return wave(DatePart::hour_sin, seconds / 86'400);
  }
}

}  // namespace

Reals date_part(const Times& times, DatePart part) {
  return Reals::generate(times.ticks.size(), [&](std::size_t row) {
    return times.ticks[row] == kIntegerGap ? kGap : part_of(part, times.ticks[row], times.ticks_per_second);
  });
}

Times with_ticks(const Times& times, std::int64_t ticks_per_second) {
  const std::int64_t factor = ticks_per_second / times.ticks_per_second;
  const auto finer = [&](std::size_t row) {
    std::int64_t ticks = 0;
    return __builtin_mul_overflow(times.ticks[row], factor, &ticks) ? kIntegerGap : ticks;
  };
  return factor == 1 ? times : Times{Integers::generate(times.ticks.size(), finer), ticks_per_second, times.clock};
}

}  // namespace tamis
