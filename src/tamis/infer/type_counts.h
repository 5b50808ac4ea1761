// What the cells of a text column say about its type. The counts are gathered batch by batch and merged, so a column's
// format is decided from all its values.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tamis/infer/cells_seen.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/options.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

// The numbers that have one unit.
struct UnitCells {
  std::size_t count = 0;
  std::size_t flag_like = 0;  // Those whose unit may be a flag.
  // If the decimal mark is a point, and if it is a comma. Of bare numbers, only the greatest is exact.
  Magnitudes with_point;
  Magnitudes with_comma;

  void merge(const UnitCells& later);
};

// Numbers with leading zeros, which are either codes or measurements of a fixed width.
struct PaddedNumbers {
  std::size_t count = 0;
  std::uint16_t widest = 0;  // Before the point.
  std::uint16_t fewest_decimals = std::numeric_limits<std::uint16_t>::max();
  std::uint16_t most_decimals = 0;
  double least_other = std::numeric_limits<double>::infinity();  // Of the bare numbers without such zeros.

  void merge(const PaddedNumbers& later);
};

// What the user has said of one column's cells.
struct CellRules {
  OwnGaps own_gaps{{}};
  std::string date_format;
  bool takes_ranges = false;
};

struct TypeCounts {
  static constexpr std::size_t kMostUnits = 16;
  static constexpr std::size_t kMostWords = 4;

  std::size_t cells = 0;        // Not counting gaps.
  std::size_t most_values = 0;  // A floor for the number of distinct cells.
  std::set<std::string> words;  // A few of the cells that are no number or date.

  std::size_t numbers = 0;
  std::map<std::string, UnitCells> units;                 // Bare numbers count under the empty unit.
  std::array<std::size_t, kMarkNames.size()> marks = {};  // Only those other than none are counted.
  CellsSeen marked;
  CellsSeen flag_like;  // Numbers whose unit may be a flag.
  std::size_t codes = 0;
  std::size_t lettered = 0;         // Cells such as V58.
  std::size_t lettered_values = 0;  // A floor for the distinct ones.
  PaddedNumbers padded;
  std::size_t addresses = 0;  // Numbers such as 192.168.100.200.
  bool has_fractions = false;
  bool has_hundreds = false;
  bool groups_by_commas = false;             // If the decimal mark is a point.
  bool groups_by_points = false;             // If it is a comma.
  CellsSeen sure_point, sure_comma;          // Numbers that have one reading.
  CellsSeen doubtful_point, doubtful_comma;  // 1.234 and 1,234.

  std::size_t dates = 0;
  std::array<CellsSeen, kClockNames.size()> clocks;
  CellsSeen unordered;                                               // Dates that need an order.
  std::array<CellsSeen, kDateOrderNames.size()> against;             // Those that are no date in each order.
  std::array<std::bitset<100>, kDateOrderNames.size()> short_years;  // Under each order.
  CellsSeen short_year;
  bool nanoseconds = false;
  std::set<std::int32_t> offsets;  // Of the times with a zone.

  // Cells such as 26:40:00 and 45:30, which are no time of day.
  std::size_t long_durations = 0;
  CellsSeen short_duration;          // Among those and the times of day: two parts, which may be h:m or m:s.
  bool has_clear_durations = false;  // Three parts, or a fraction.

  // The cells that only this mark can read; or, of dmy and mdy, only this order.
  const CellsSeen& sure(char decimal) const { return decimal == '.' ? sure_point : sure_comma; }
  const CellsSeen& sure(DateOrder order) const {
    return against[static_cast<std::size_t>(order == DateOrder::dmy ? DateOrder::mdy : DateOrder::dmy)];
  }

  // Looks at a batch's cells, and returns them in a form that no longer needs the batch: as numbers or times if they
  // are all plain, and otherwise as tidy levels.
  Column add(const Texts& texts, const Batch& batch, const CellRules& rules);
  void merge(const TypeCounts& later);
  void serialise(Archive& archive) {
    archive(marks, marked, flag_like, padded, short_years, short_year, long_durations, short_duration,
            has_clear_durations, lettered, lettered_values);
    archive(cells, most_values, words, numbers, units, codes, addresses, has_fractions, has_hundreds, groups_by_commas,
            groups_by_points, sure_point, sure_comma, doubtful_point, doubtful_comma, dates, clocks, unordered, against,
            nanoseconds, offsets);
  }
};

// Levels whose names are tidy, and whose blank cells are gaps.
Levels tidy_levels(const Levels& levels);

// The decimal mark that a column of numbers shows beyond doubt, if it does.
std::optional<char> sure_decimal(const TypeCounts& type_counts);

// Day first or month first, if a column of dates shows one and never the other.
DateOrder sure_order(const TypeCounts& type_counts);

// What the rest of the table says of a column.
struct TableContext {
  std::optional<char> decimal;  // The mark of the columns that show one, if they agree.
  bool semicolons = false;
  bool stores_numbers = false;  // A cell such as 1.234 may be a stored number, which is no thousand.
  std::optional<Kind> asked;
  std::string_view date_format;
  bool is_target = false;
};

// A number, date or category field. Where the cells could be read in two ways, the error names the flag that settles
// it.
Field decide(std::string name, const TypeCounts& type_counts, const TableContext& context,
             const TypingOptions& options);

}  // namespace tamis
