// The fast way through clean files: cells as a program writes them, which need no second look.
#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "tamis/table/column.h"

namespace tamis {

struct PlainCells {
  std::set<std::int32_t> offsets;  // Of times with a zone.
  Column column;                   // Integers, reals or times.
  std::size_t count = 0;           // Cells that are not gaps.
  // The first row whose point can only be a decimal mark; failing that, the first like 1.234, where it need not be.
  std::optional<std::size_t> sure_point;
  std::optional<std::size_t> doubtful_point;
  bool has_hundreds = false;  // Some cell is three digits alone. It is known only if no point is sure.
};

// Empty unless every cell is a gap word or a number such as 12, -0.5 or 1e-3.
std::optional<PlainCells> read_plain_numbers(const Texts& cells);

// Empty unless every cell is a gap word or a date with a fixed order, and all have the same clock.
std::optional<PlainCells> read_plain_dates(const Texts& cells);

}  // namespace tamis
