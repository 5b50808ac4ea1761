// What the columns of a table are, and how their cells are spelt. It is inferred once and saved in the recipe.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/table/column.h"

namespace tamis {

enum class Kind : std::uint8_t { number, category, date, text, identifier, other };
inline constexpr std::array<std::string_view, 6> kKindNames = {"number", "category",   "date",
                                                               "text",   "identifier", "other"};
constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

// The order of a date's parts where they are all numbers and the year does not lead with four digits.
enum class DateOrder : std::uint8_t { unknown, dmy, mdy, ymd };
inline constexpr std::array<std::string_view, 4> kDateOrderNames = {"unknown", "dmy", "mdy", "ymd"};
inline constexpr std::array<std::string_view, 4> kClockNames = {"date", "local", "utc", "time_of_day"};

// Without other evidence, a year of two digits lies in the hundred from this one.
inline constexpr int kUsualFirstYear = 1950;

// What stands beside a number in its cell: <0.01, 90+, or a flag or remark as in 44.6#.
enum class Mark : std::uint8_t { none, below, above, note };
inline constexpr std::array<std::string_view, 4> kMarkNames = {"none", "below", "above", "note"};

// The column of 0 and 1 that tells which cells have a mark.
struct MarkIndicator {
  Mark mark = Mark::none;
  std::string name;

  void serialise(Archive& archive) { archive(mark, name); }
};

// Whether cells such as 26:40:00 are lengths of time, and if so what the two parts of 45:30 are.
enum class DurationForm : std::uint8_t { none, minutes_seconds, hours_minutes };
inline constexpr std::array<std::string_view, 3> kDurationFormNames = {"none", "m:s", "h:m"};

// The least and the greatest size of some numbers, without their signs and without zero.
struct Magnitudes {
  double min = 0;
  double max = 0;  // Zero if there are none.

  void merge(const Magnitudes& other) {
    if (other.max > 0) *this = max > 0 ? Magnitudes{std::min(min, other.min), std::max(max, other.max)} : other;
  }
};

// Whether instants are read as the time that the clocks showed: in the field's zone, or by each cell's own offset.
enum class LocalTime : std::uint8_t { none, zone, cells };
inline constexpr std::array<std::string_view, 3> kLocalTimeNames = {"none", "zone", "cells"};

struct Field {
  std::string name;
  Kind kind = Kind::number;

  // For numbers.
  char decimal = '.';
  bool thousands = false;                // Some training cells had the other mark as a thousands separator.
  std::string unit;                      // A currency sign, "%", or what follows the digits.
  std::optional<Magnitudes> magnitudes;  // If the unit multiplies: they tell the scale of a new number without it.

  std::vector<std::string> multiples;  // Other units that are converted to it, such as 亿 to 万. None is "".
  DurationForm duration = DurationForm::none;
  bool takes_ranges = false;      // A cell such as 8-12 is its middle.
  bool takes_flags = false;       // Letters after a space, as in 12.5 p, are a note and no unit.
  bool marks_are_strays = false;  // A number with a mark is a gap.
  std::vector<MarkIndicator> indicators;
  // For one of those: its mark, and the column whose cells it reads.
  Mark indicates = Mark::none;
  std::string source;

  std::vector<std::string> missing;  // The user's spellings of a gap in this column alone.
  std::vector<double> sentinels;     // Values that stand for a gap; for dates, days from 1970.
  std::vector<std::string> order;    // Of an ordered category's levels. It is not saved.
  bool was_numbers = false;          // A category or identifier whose cells are named by their value: 4.0 is 4.

  // For dates.
  DateOrder date_order = DateOrder::unknown;
  Clock clock = Clock::date;
  bool nanoseconds = false;
  std::string date_format;  // strptime's, if the user gave one.
  int first_year = kUsualFirstYear;
  // Where times without a zone lie, so that they and instants can stand for each other. Empty if that is not known.
  std::string zone;
  LocalTime local_time = LocalTime::none;
  bool dates_are_in_zone = false;  // Among instants, a date alone is its midnight there, and not in UTC.

  // The forms of the training cells that could not be read: "word", "decimal", "order", "clock", or "unit " and a unit.
  // If there were none, a new number or date in another form is an error. Otherwise a few are gaps.
  std::vector<std::string> stray_forms;
  bool passed = false;  // It is copied through unprepared.

  void serialise(Archive& archive) {
    archive(multiples, duration, takes_ranges, takes_flags, marks_are_strays, indicators, indicates, source, missing,
            order, date_format, first_year);
    archive(name, kind, decimal, thousands, unit, magnitudes, sentinels, was_numbers, date_order, clock, nanoseconds,
            zone, local_time, dates_are_in_zone, stray_forms, passed);
  }
};

struct Schema {
  std::vector<Field> fields;
  std::vector<std::string> missing;  // The user's own spellings of a gap.

  void serialise(Archive& archive) { archive(fields, missing); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(fields.size());
    for (const Field& field : fields) all.push_back(field.name);
    return all;
  }
};

}  // namespace tamis
