#include "tamis/table/calendar.h"

#include <chrono>

namespace tamis {
namespace {

// Whole seconds and their fraction are taken apart, so that the result does not depend on the size of a tick.
double part_of(DatePart part, std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t per_day = ticks_per_second * 86'400;
  const std::int64_t day = ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
  const std::int64_t rest = ticks % per_day + (ticks % per_day < 0 ? per_day : 0);
  const std::int64_t whole_seconds = rest / ticks_per_second;
  const double seconds = static_cast<double>(whole_seconds) +
                         static_cast<double>(rest % ticks_per_second) / static_cast<double>(ticks_per_second);
  if (part == DatePart::days) return static_cast<double>(day) + seconds / 86'400;
  if (part == DatePart::hour) return seconds / 3600;
  const std::chrono::sys_days date{std::chrono::days(day)};
  if (part == DatePart::weekday) return std::chrono::weekday(date).iso_encoding();
  const std::chrono::year_month_day civil(date);
  if (part == DatePart::year) return int{civil.year()};
  return part == DatePart::month ? unsigned{civil.month()} : unsigned{civil.day()};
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
