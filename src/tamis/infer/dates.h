// One cell as a date or a time. Nothing here depends on the locale or the machine's time zone.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/table/schema.h"

namespace tamis {

struct DateText {
  Clock clock = Clock::date;
  // The day, counted from 1970, under each order in which the cell is a real date. The entry for an unknown order is
  // present if the order does not matter.
  std::array<std::optional<std::int32_t>, kDateOrderNames.size()> days;
  // The year under each of those orders, if it is written with two digits.
  std::array<std::optional<std::uint8_t>, kDateOrderNames.size()> short_years;
  std::int64_t nanoseconds = 0;        // From that day's midnight, in UTC if the cell has a zone.
  std::optional<std::int32_t> offset;  // In seconds east of UTC, if the cell writes one in digits.

  bool fixed() const { return days[0].has_value(); }
  // Empty if the cell is no date in that order, or the ticks would not fit in 64 bits.
  std::optional<std::int64_t> ticks(DateOrder order, std::int64_t ticks_per_second) const;
};

struct DateRules {
  std::string_view format;  // strptime's. Without one, any of the spellings below.
  int first_year = kUsualFirstYear;
};

// The year with these last two digits, in the hundred from `first_year`.
constexpr int full_year(int digits, int first_year) { return first_year + (digits + 100 - first_year % 100) % 100; }

// Reads trimmed text: ISO 8601, with dots, slashes or English month names, 2024年1月5日, or 20240105; a year and month;
// any of those with a time and a zone; the spellings of C, Oracle, SAS and web servers; or a time alone.
std::optional<DateText> scan_date(std::string_view text, const DateRules& rules = {});

struct IsoTime {
  std::int64_t microseconds;
  Clock clock;
};

// The same, sooner, for the commonest spellings alone: 2024-01-05, perhaps with a time such as 10:47:36.25.
std::optional<IsoTime> scan_iso_time(std::string_view text);

}  // namespace tamis
