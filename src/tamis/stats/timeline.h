// Rows in the order of time, group by group, and the imputing of gaps from neighbours in that order.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/column.h"

namespace tamis {

enum class Neighbour : std::uint8_t { previous, next, nearest, linear };

// A longer run of gaps is left whole.
struct LongestGap {
  double rows = std::numeric_limits<double>::infinity();
  // From the known value before the run to the one after it; at an end, to the run's last gap.
  double seconds = std::numeric_limits<double>::infinity();
};

// A known cell and its time, each as the bits of a real or an integer.
struct Anchor {
  std::int64_t time = 0;
  std::int64_t bits = 0;
  std::string level;
};

// Gaps that follow each other in one group.
struct Run {
  std::optional<Anchor> before;
  std::optional<Anchor> after;
  std::size_t rows = 0;
  std::int64_t first_time = 0;
  std::int64_t last_time = 0;
};

// Of one column of a table that comes in batches: the runs that reach the edge of a batch. With them, each batch can be
// filled by itself.
struct GapRuns {
  struct Tail {
    std::optional<Anchor> anchor;
    std::optional<std::size_t> run;
    std::optional<std::int64_t> time;
  };

  std::vector<Run> runs;
  std::unordered_map<std::uint64_t, std::size_t> run_at;  // By a hash of the batch, the group and the edge.
  std::unordered_map<std::uint64_t, Tail> tails;          // How each group has ended so far.

  std::size_t bytes() const { return 2 * runs.size() * sizeof(Run) + 40 * run_at.size() + 120 * tails.size(); }
};

// Each date at its time of day; a gap where either is one.
Times join_times(const Times& dates, const Times& times_of_day);

// Of a duration such as "90s", "15min", "3h", "2 days" or "1w".
std::optional<double> seconds_in(const std::string& duration);

class Timeline {
 public:
  Timeline() = default;
  // `time` holds times or numbers; without it, rows are one apart, from `first_row`. Rows of equal time keep their
  // order, and a row without a time takes no part. Blank cells in `groups` are one group.
  Timeline(std::size_t rows, const Column* time, const Levels* groups, std::size_t first_row = 0,
           const Job* job = nullptr);

  // A row's place is its rank by group and then by time.
  struct Group {
    std::uint64_t hash = 0;
    std::size_t start = 0;
    std::size_t end = 0;
  };
  std::span<const Group> groups() const { return groups_; }
  std::size_t places() const { return groups_.empty() ? 0 : groups_.back().end; }
  std::uint32_t row_at(std::size_t place) const {
    return order_.empty() ? static_cast<std::uint32_t>(place) : order_[place];
  }
  // The bits of a real or an integer.
  std::int64_t time_at(std::size_t place) const {
    return times_.empty() ? static_cast<std::int64_t>(first_row_ + row_at(place)) : times_[row_at(place)];
  }
  bool is_earlier(std::int64_t a, std::int64_t b) const {
    return times_are_reals_ ? std::bit_cast<double>(a) < std::bit_cast<double>(b) : a < b;
  }

  // Adds the next batch of a table. Returns false if a group goes back to a time before an earlier batch's.
  bool carry_over(const Column& column, std::size_t batch, GapRuns& gap_runs) const;

  // The rows keep their order. `linear` takes reals, and leaves the ends; `nearest` takes the earlier in a tie. Without
  // `gap_runs`, these rows are the whole table. It adds to `filled`.
  Column fill(const Column& column, Neighbour method, LongestGap longest, const GapRuns* gap_runs = nullptr,
              std::size_t batch = 0, std::size_t* filled = nullptr) const;

 private:
  // The known cell at one end of a run: in these rows, or in another batch.
  struct Side {
    bool is_known = false;
    std::int64_t time = 0;
    std::uint32_t row = 0;
    const Anchor* carried = nullptr;
  };

  class Gaps;

  // Calls `visit(place, before, after)` for each gap in a run that is short enough.
  template <class Visit>
  void for_each_gap(Gaps& gaps, LongestGap longest, const GapRuns* gap_runs, std::size_t batch,
                    const Visit& visit) const;
  Anchor anchor_at(const Column& column, std::size_t place) const;
  double distance(std::int64_t earlier, std::int64_t later) const;

  Buffer<std::uint32_t> order_;  // Empty if the rows are in order.
  std::vector<Group> groups_;
  Integers times_;  // Empty if rows are one apart.
  std::size_t first_row_ = 0;
  bool times_are_reals_ = false;
  double ticks_per_second_ = 1;
};

}  // namespace tamis
