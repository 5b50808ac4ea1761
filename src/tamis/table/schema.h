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

// The least and the greatest size of some numbers, without their signs and without zero.
struct Magnitudes {
  double min = 0;
  double max = 0;  // Zero if there are none.

  void merge(const Magnitudes& other) {
    if (other.max > 0) *this = max > 0 ? Magnitudes{std::min(min, other.min), std::max(max, other.max)} : other;
  }
};

struct Field {
  std::string name;
  Kind kind = Kind::number;

  // For numbers.
  char decimal = '.';
  bool thousands = false;                // Some training cells had the other mark as a thousands separator.
  std::string unit;                      // A currency sign, "%", or what follows the digits.
  std::optional<Magnitudes> magnitudes;  // If the unit multiplies: they tell the scale of a new number without it.

  std::vector<double> gap_codes;  // Values that stand for a gap.
  bool was_numbers = false;       // A category or identifier whose cells are named by their value: 4.0 is 4.

  // For dates.
  DateOrder date_order = DateOrder::unknown;
  Clock clock = Clock::date;
  bool nanoseconds = false;
  // Where times without a zone lie, so that they and instants can stand for each other. Empty if that is not known.
  std::string zone;
  bool dates_are_in_zone = false;  // Among instants, a date alone is its midnight there, and not in UTC.

  // The forms of the training cells that could not be read: "word", "decimal", "order", "clock", or "unit " and a unit.
  // If there were none, a new number or date in another form is an error. Otherwise a few are gaps.
  std::vector<std::string> stray_forms;
  bool passed = false;  // It is copied through unprepared.

  void serialise(Archive& archive) {
    archive(name, kind, decimal, thousands, unit, magnitudes, gap_codes, was_numbers, date_order, clock, nanoseconds,
            zone, dates_are_in_zone, stray_forms, passed);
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
