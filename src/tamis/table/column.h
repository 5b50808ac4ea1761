// A column is a run of cells of one type. Columns never change, so copies and slices share their memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "tamis/base/buffer.h"

namespace tamis {

inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::int64_t kIntegerGap = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int32_t kLevelGap = -1;

// Any NaN is a gap.
using Reals = Buffer<double>;
using Integers = Buffer<std::int64_t>;
// UTF-8. A gap is a view without data.
using Texts = Buffer<std::string_view>;

// Text by reference to a list of names. A name may stand twice in the list, or be used by no cell.
struct Levels {
  Buffer<std::int32_t> codes;
  Texts names;
  bool boolean = false;     // The names are "false" and "true", and came as a boolean type.
  bool is_ordered = false;  // The order of the names has a meaning, as in an ordered categorical.
  bool is_fixed = false;    // Every batch has these same distinct names, and leaves Tamis as a categorical.

  std::string_view operator[](std::size_t row) const {
    return codes[row] == kLevelGap ? std::string_view() : names[static_cast<std::size_t>(codes[row])];
  }
};

enum class Clock : std::uint8_t {
  date,         // A day, as its midnight.
  local,        // A date and time without a zone.
  utc,          // An instant.
  time_of_day,  // Ticks from midnight.
};

// Ticks from the start of 1970.
struct Times {
  Integers ticks;
  std::int64_t ticks_per_second = 1'000'000;
  Clock clock = Clock::local;
  std::shared_ptr<const std::string> zone;  // In which another library shows these instants, if it says.
};

// The day on which a tick lies, counted from 1970.
constexpr std::int64_t day_of(std::int64_t ticks, const Times& times) {
  const std::int64_t per_day = 86'400 * times.ticks_per_second;
  return ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
}

// Cells that Tamis has no use for, such as lists.
struct Opaque {
  std::size_t size = 0;
  std::string type;
};

// Reals that are mostly 0, such as the weights of a word. Steps may make them. Sources never give them.
struct SparseReals {
  std::size_t size = 0;
  Buffer<std::uint32_t> rows;  // Rising.
  Reals values;                // One for each of `rows`. Every other cell is 0.

  double operator[](std::size_t row) const;
  // Writes the listed cells over zeros.
  void scatter(double* zeros) const {
    for (std::size_t i = 0; i < rows.size(); ++i) zeros[rows[i]] = values[i];
  }
};

using Column = std::variant<Reals, Integers, Texts, Levels, Times, Opaque, SparseReals>;

// Joins lambdas into a visitor of columns.
template <class... Cases>
struct Overload : Cases... {
  using Cases::operator()...;
};

std::size_t size(const Column& column);
bool is_gap(const Column& column, std::size_t row);
std::size_t count_gaps(const Column& column);

Column slice(const Column& column, std::size_t first, std::size_t count);
// Of a sparse column, the result is dense.
Column take(const Column& column, std::span<const std::uint32_t> rows);

// The parts end to end. They have one type, except that integers join reals as reals, dates join local times, and
// anything joins levels as levels.
Column concatenate(std::span<const Column> parts);

// Integers as the nearest reals; sparse reals with their zeros; reals as they are.
Reals to_reals(const Column& numbers);

// Writes out the zeros of any sparse columns, which all have the same size.
void densify(std::span<Column> columns);

// Texts that own a copy of their bytes.
Texts own_texts(std::span<const std::string_view> texts);

// Appends a cell as it is written in files: the shortest digits that read back the same, ISO 8601, nothing for a gap.
void append_cell(const Column& column, std::size_t row, std::string& out);

}  // namespace tamis
