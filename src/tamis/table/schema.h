// What the columns of a table are, and how their cells are spelt. It is inferred once and saved in the recipe.
#pragma once

#include <array>
#include <cstdint>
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

struct Field {
  std::string name;
  Kind kind = Kind::number;

  // For numbers.
  char decimal = '.';
  std::string unit;  // A currency sign, "%", or what follows the digits.

  std::vector<double> gap_codes;  // Values that stand for a gap.
  bool was_numbers = false;       // A category or identifier whose cells are named by their value: 4.0 is 4.

  // For dates.
  DateOrder date_order = DateOrder::unknown;
  Clock clock = Clock::date;
  bool nanoseconds = false;

  // Other forms of number or date that a few training cells had. Such cells are gaps; any further form is an error.
  std::vector<std::string> stray_forms;
  bool passed = false;  // It is copied through unprepared.

  void serialise(Archive& archive) {
    archive(name, kind, decimal, unit, gap_codes, was_numbers, date_order, clock, nanoseconds, stray_forms, passed);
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
