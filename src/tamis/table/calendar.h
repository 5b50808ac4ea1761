#pragma once

#include <array>
#include <string_view>

#include "tamis/table/column.h"

namespace tamis {

enum class DatePart : std::uint8_t {
  days,
  year,
  month,
  day,
  weekday,
  week,
  day_of_year,
  month_sin,
  month_cos,
  weekday_sin,
  weekday_cos,
  day_of_year_sin,
  day_of_year_cos,
  // From here on they are parts of the time of day.
  hour,
  minute,
  second,
  hour_sin,
  hour_cos,
};
inline constexpr auto kDatePartNames = std::to_array<std::string_view>(
    {"days", "year", "month", "day", "weekday", "week", "day_of_year", "month_sin", "month_cos", "weekday_sin",
     "weekday_cos", "day_of_year_sin", "day_of_year_cos", "hour", "minute", "second", "hour_sin", "hour_cos"});
// Those that a date becomes unless the user chooses others.
inline constexpr std::array kUsualDateParts = {DatePart::days, DatePart::month, DatePart::weekday, DatePart::hour};

constexpr std::string_view name_of(DatePart part) { return kDatePartNames[static_cast<std::size_t>(part)]; }

// A date alone has no hour, and a time of day nothing else.
constexpr bool has_part(Clock clock, DatePart part) {
  return clock != (part >= DatePart::hour ? Clock::date : Clock::time_of_day);
}

// `days` counts from 1970, and `weekday` from 1 for Monday. Days and hours have their fractions. Weeks are ISO 8601's.
// A cycle's angle starts at midnight, on Monday or in January.
Reals date_part(const Times& times, DatePart part);

// The same times in finer ticks. One that they cannot count is a gap.
Times with_ticks(const Times& times, std::int64_t ticks_per_second);

}  // namespace tamis
