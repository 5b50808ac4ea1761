// Rows in the order of time, group by group, and the filling of gaps from neighbours in that order.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

enum class Neighbour : std::uint8_t { previous, next, nearest, linear };

// A longer run of gaps is left whole.
struct LongestGap {
  double rows = std::numeric_limits<double>::infinity();
  // From the known value before the run to the one after it; at an end, to the run's last gap.
  double seconds = std::numeric_limits<double>::infinity();
};

class Timeline {
 public:
  Timeline() = default;
  // `time` holds times or numbers; without it, rows are one apart. Rows of equal time keep their order, and a row
  // without a time takes no part. Blank cells in `groups` are one group.
  Timeline(std::size_t rows, const Column* time, const Levels* groups);

  // The rows keep their order. `linear` takes reals, and leaves the ends; `nearest` takes the earlier in a tie.
  Column fill(const Column& column, Neighbour method, LongestGap longest) const;

 private:
  // Calls `visit(row, before, after)` for each gap in a run that is short enough. Either neighbour may be the row
  // itself.
  template <class Visit>
  void for_each_gap(const Column& column, LongestGap longest, const Visit& visit) const;
  double distance(std::uint32_t earlier, std::uint32_t later) const;

  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> group_ends_;
  Integers ticks_;  // Unless the times are reals.
  Reals reals_;
  double ticks_per_second_ = 1;
};

}  // namespace tamis
