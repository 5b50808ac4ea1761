#pragma once

#include <array>
#include <string_view>

#include "tamis/table/column.h"

namespace tamis {

enum class DatePart : std::uint8_t { days, year, month, day, weekday, hour };
inline constexpr std::array<std::string_view, 6> kDatePartNames = {"days", "year", "month", "day", "weekday", "hour"};

// Those that a date becomes unless the user chooses others.
inline constexpr std::array kUsualDateParts = {DatePart::days, DatePart::month, DatePart::weekday, DatePart::hour};

constexpr std::string_view name_of(DatePart part) { return kDatePartNames[static_cast<std::size_t>(part)]; }

// A date alone has no hour, and a time of day nothing else.
constexpr bool has_part(Clock clock, DatePart part) {
  return clock != (part == DatePart::hour ? Clock::date : Clock::time_of_day);
}

// `days` counts from 1970, and `weekday` from 1 for Monday. Days and hours have their fractions.
Reals date_part(const Times& times, DatePart part);

// The same times in finer ticks. One that they cannot count is a gap.
Times with_ticks(const Times& times, std::int64_t ticks_per_second);

}  // namespace tamis
