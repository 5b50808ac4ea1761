// What the cells of a text column say about its type. Evidence is gathered batch by batch and merged, so a column's
// format is decided from all its values.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/options.h"
#include "tamis/infer/sighting.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

// The numbers that have one unit.
struct UnitCells {
  std::size_t count = 0;
  // If the decimal mark is a point, and if it is a comma. Zeros if there is no unit.
  Magnitudes with_point;
  Magnitudes with_comma;

  void merge(const UnitCells& later);
};

struct Evidence {
  static constexpr std::size_t kMostUnits = 16;
  static constexpr std::size_t kMostWords = 4;

  std::size_t cells = 0;        // Not counting gaps.
  std::size_t most_values = 0;  // A floor for the number of distinct cells.
  std::set<std::string> words;  // A few of the cells that are no number or date.

  std::size_t numbers = 0;
  std::map<std::string, UnitCells> units;  // Bare numbers count under the empty unit.
  std::size_t codes = 0;
  std::size_t addresses = 0;  // Numbers such as 192.168.100.200.
  bool has_fractions = false;
  bool has_hundreds = false;
  bool groups_by_commas = false;            // If the decimal mark is a point.
  bool groups_by_points = false;            // If it is a comma.
  Sighting sure_point, sure_comma;          // Numbers that have one reading.
  Sighting doubtful_point, doubtful_comma;  // 1.234 and 1,234.

  std::size_t dates = 0;
  std::array<Sighting, kClockNames.size()> clocks;
  Sighting unordered;                                    // Dates that need an order.
  std::array<Sighting, kDateOrderNames.size()> against;  // Those that are no date in each order.
  bool nanoseconds = false;

  // The cells that only this mark can read; or, of dmy and mdy, only this order.
  const Sighting& sure(char decimal) const { return decimal == '.' ? sure_point : sure_comma; }
  const Sighting& sure(DateOrder order) const {
    return against[static_cast<std::size_t>(order == DateOrder::dmy ? DateOrder::mdy : DateOrder::dmy)];
  }

  // Looks at a batch's cells, and returns them in a form that no longer needs the batch: as numbers or times if they
  // are all plain, and otherwise as tidy levels.
  Column add(const Texts& texts, const Batch& batch, const OwnGaps& own_gaps);
  void merge(const Evidence& later);
  void serialise(Archive& archive) {
    archive(cells, most_values, words, numbers, units, codes, addresses, has_fractions, has_hundreds, groups_by_commas,
            groups_by_points, sure_point, sure_comma, doubtful_point, doubtful_comma, dates, clocks, unordered, against,
            nanoseconds);
  }
};

// Levels whose names are tidy, and whose blank cells are gaps.
Levels tidy_levels(const Levels& levels);

// The decimal mark that a column of numbers shows beyond doubt, if it does.
std::optional<char> sure_decimal(const Evidence& evidence);

// Day first or month first, if a column of dates shows one and never the other.
DateOrder sure_order(const Evidence& evidence);

// What the rest of the table says of a column.
struct Surroundings {
  std::optional<char> decimal;  // The mark of the columns that show one, if they agree.
  bool semicolons = false;
  bool stores_numbers = false;  // A cell such as 1.234 may be a stored number, which is no thousand.
  std::optional<Kind> asked;
};

// A number, date or category field. Where the cells could be read in two ways, the error names the flag that settles
// it.
Field decide(std::string name, const Evidence& evidence, const Surroundings& around, const TypingOptions& options);

}  // namespace tamis
