#include "tamis/stats/timeline.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

#include <hwy/contrib/sort/vqsort.h>

#include "tamis/base/random.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/grouping.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

enum class Edge : std::uint8_t { start, end };

std::uint64_t key_of(std::size_t batch, std::uint64_t group, Edge edge) {
  return mix(group, 2 * batch + (edge == Edge::end ? 1 : 0));
}
double real_of(std::int64_t bits) { return std::bit_cast<double>(bits); }

// An integer that is in the real's order.
std::int64_t rank_key(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

// Rows with equal keys stay in their order.
template <class KeyOf>
void sort_rows(std::span<std::uint32_t> rows, const KeyOf& key_of_row) {
  std::vector<hwy::uint128_t> keys(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    keys[i] = {.lo = rows[i], .hi = static_cast<std::uint64_t>(key_of_row(rows[i])) ^ (std::uint64_t{1} << 63U)};
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<std::uint32_t>(keys[i].lo);
}

// For a share from 0 to 1. std::lerp has branches that real data mispredicts.
double between(double a, double b, double share) {
  const double step = b - a;
  if (std::isinf(step) || share == 1) [[unlikely]]
    return std::lerp(a, b, share);
  const double value = a + share * step;
  return std::signbit(b - value) == std::signbit(step) ? value : b;
}

// A column like `model` with the anchors' cells.
Column column_of(const std::vector<Anchor>& anchors, const Column& model) {
  Integers bits = Integers::generate(anchors.size(), [&](std::size_t i) { return anchors[i].bits; });
  if (const auto* times = std::get_if<Times>(&model)) return Times{bits, times->ticks_per_second, times->clock};
  if (std::holds_alternative<Integers>(model)) return bits;
  if (std::holds_alternative<Reals>(model))
    return Reals::generate(bits.size(), [&](std::size_t i) { return real_of(bits[i]); });
  return to_levels(
      Texts::generate(anchors.size(), [&](std::size_t i) -> std::string_view { return anchors[i].level; }));
}

}  // namespace

Times join_times(const Times& dates, const Times& times_of_day) {
  const auto join = [&](std::size_t row) {
    if (dates.ticks[row] == kIntegerGap || times_of_day.ticks[row] == kIntegerGap) return kIntegerGap;
    const double share =
        static_cast<double>(dates.ticks_per_second) / static_cast<double>(times_of_day.ticks_per_second);
    std::int64_t sum = 0;
    return __builtin_add_overflow(dates.ticks[row], std::llround(static_cast<double>(times_of_day.ticks[row]) * share),
                                  &sum)
               ? kIntegerGap
               : sum;
  };
  return {Integers::generate(dates.ticks.size(), join), dates.ticks_per_second, Clock::local};
}

std::optional<double> seconds_in(const std::string& duration) {
  struct Unit {
    std::string_view sign, word;
    double per_minute;
    double minutes;
  };
  constexpr auto kUnits = std::to_array<Unit>({{"ns", "nanosecond", 6e10, 1},
                                               {"us", "microsecond", 6e7, 1},
                                               {"ms", "millisecond", 6e4, 1},
                                               {"s", "second", 60, 1},
                                               {"min", "minute", 1, 1},
                                               {"h", "hour", 1, 60},
                                               {"d", "day", 1, 1440},
                                               {"w", "week", 1, 10'080}});
  double amount = -1;
  const std::string name = fold(std::from_chars(duration.data(), duration.data() + duration.size(), amount).ptr);
  for (const Unit& unit : kUnits) {
    if (amount >= 0 && (name == unit.sign || name == unit.word || name == std::string(unit.word) + 's'))
      return amount * unit.minutes * 60 / unit.per_minute;
  }
  return std::nullopt;
}

Timeline::Timeline(std::size_t rows, const Column* time, const Levels* groups, std::size_t first_row, const Job* job)
    : first_row_(first_row) {
  if (time == nullptr && groups == nullptr) {
    if (rows > 0) groups_.push_back({hash_text(""), 0, rows});
    return;
  }
  if (const auto* times = std::get_if<Times>(time)) {
    times_ = times->ticks;
    ticks_per_second_ = static_cast<double>(times->ticks_per_second);
  } else if (const auto* integers = std::get_if<Integers>(time)) {
    times_ = *integers;
  } else if (time != nullptr) {
    const Reals reals = to_reals(*time);
    times_ = Integers::generate(rows, [&](std::size_t row) { return std::bit_cast<std::int64_t>(reals[row]); });
    times_are_reals_ = true;
  }
  std::vector<std::size_t> starts = {0, rows};
  std::vector<std::string> names(1);
  if (groups != nullptr) {
    Grouping grouping(compact(*groups));
    std::tie(names, starts, order_) = std::tuple(std::move(grouping.names), std::move(grouping.starts), grouping.rows);
  } else {
    order_ = Buffer<std::uint32_t>::generate(rows, [](std::size_t row) { return static_cast<std::uint32_t>(row); });
  }
  const bool has_gaps = time != nullptr && count_gaps(*time) > 0;
  std::uint32_t* const order = order_.writable();
  for (std::size_t i = 0, end = 0; i < names.size(); ++i) {
    const std::size_t start = end;
    if (!has_gaps) end = starts[i + 1];
    for (std::size_t place = starts[i]; has_gaps && place < starts[i + 1]; ++place) {
      if (!is_gap(*time, order[place])) order[end++] = order[place];
    }
    if (end > start) groups_.push_back({hash_text(names[i]), start, end});
  }
  if (time == nullptr) return;
  const auto sort_group = [&](std::size_t i) {
    const std::span own(order + groups_[i].start, order + groups_[i].end);
    if (std::ranges::is_sorted(own, [&](std::uint32_t a, std::uint32_t b) { return is_earlier(times_[a], times_[b]); }))
      return;
    sort_rows(own, [&](std::uint32_t row) { return times_are_reals_ ? rank_key(real_of(times_[row])) : times_[row]; });
  };
  (job != nullptr ? job->sized_for(rows) : Job(1)).for_each(groups_.size(), sort_group);
}

// Ticks are subtracted as integers, since a double cannot tell one nanosecond of today from the next.
double Timeline::distance(std::int64_t earlier, std::int64_t later) const {
  if (times_are_reals_) return real_of(later) / 2 - real_of(earlier) / 2;
  return static_cast<double>(static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier));
}

Anchor Timeline::anchor_at(const Column& column, std::size_t place) const {
  const std::uint32_t row = row_at(place);
  Anchor anchor{time_at(place)};
  std::visit(Overload{[&](const Reals& reals) { anchor.bits = std::bit_cast<std::int64_t>(reals[row]); },
                      [&](const Integers& integers) { anchor.bits = integers[row]; },
                      [&](const Times& times) { anchor.bits = times.ticks[row]; }, [](const Opaque&) {},
                      [&](const SparseReals& sparse) { anchor.bits = std::bit_cast<std::int64_t>(sparse[row]); },
                      [&](const auto& texts) { anchor.level = texts[row]; }},
             column);
  return anchor;
}

bool Timeline::carry_over(const Column& column, std::size_t batch, GapRuns& gap_runs) const {
  for (const Group& group : groups_) {
    GapRuns::Tail& tail = gap_runs.tails[group.hash];
    if (tail.time && is_earlier(time_at(group.start), *tail.time)) return false;
    tail.time = time_at(group.end - 1);
    const auto extend = [&](std::size_t first, std::size_t last, Edge edge) {
      if (first == last) return;
      if (!tail.run) {
        tail.run = gap_runs.runs.size();
        gap_runs.runs.push_back({.before = tail.anchor, .first_time = time_at(first)});
      }
      gap_runs.runs[*tail.run].rows += last - first;
      gap_runs.runs[*tail.run].last_time = time_at(last - 1);
      gap_runs.run_at[key_of(batch, group.hash, edge)] = *tail.run;
    };
    std::size_t first = group.start;
    while (first < group.end && is_gap(column, row_at(first))) ++first;
    extend(group.start, first, Edge::start);
    if (first == group.end) continue;
    if (const auto run = std::exchange(tail.run, std::nullopt)) gap_runs.runs[*run].after = anchor_at(column, first);
    std::size_t last = group.end;
    while (is_gap(column, row_at(last - 1))) --last;
    tail.anchor = anchor_at(column, last - 1);
    extend(last, group.end, Edge::end);
  }
  return true;
}

// The places of a column's gaps, rising. They are listed a block at a time, which is then in the cache to be filled.
class Timeline::Gaps {
 public:
  static constexpr std::size_t kBlock = 2048;
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  Gaps(const Timeline& timeline, const Column& column) : timeline_(&timeline), column_(&column) { list_more(); }

  std::size_t front() const { return next_ < count_ ? start_ + listed_[next_] : kNone; }
  void pop() {
    if (++next_ == count_) list_more();
  }

 private:
  void list_more() {
    const auto* reals = std::get_if<Reals>(column_);
    for (next_ = count_ = 0; count_ == 0 && end_ < timeline_->places();) {
      start_ = std::exchange(end_, std::min(end_ + kBlock, timeline_->places()));
      if (reals != nullptr && timeline_->order_.empty()) {
        count_ = list_gaps(std::span(*reals).subspan(start_, end_ - start_), listed_.data());
        continue;
      }
      for (std::uint32_t i = 0; i < end_ - start_; ++i) {
        const std::uint32_t row = timeline_->row_at(start_ + i);
        listed_[count_] = i;
        count_ += static_cast<std::size_t>(reals != nullptr ? std::isnan((*reals)[row]) : is_gap(*column_, row));
      }
    }
  }

  const Timeline* timeline_;
  const Column* column_;
  std::array<std::uint32_t, kBlock> listed_{};
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t count_ = 0;
  std::size_t next_ = 0;
};

template <class Visit>
void Timeline::for_each_gap(Gaps& gaps, LongestGap longest, const GapRuns* gap_runs, std::size_t batch,
                            const Visit& visit) const {
  const auto side_at = [&](std::size_t place) { return Side{true, time_at(place), row_at(place)}; };
  const auto carried = [](const std::optional<Anchor>& anchor) {
    return anchor ? Side{true, anchor->time, 0, &*anchor} : Side();
  };
  for (const Group& group : groups_) {
    while (gaps.front() < group.end) {
      const std::size_t first = gaps.front();
      std::size_t last = first + 1;
      for (gaps.pop(); last < group.end && gaps.front() == last; gaps.pop()) ++last;
      Side before = first > group.start ? side_at(first - 1) : Side();
      Side after = last < group.end ? side_at(last) : Side();
      std::size_t rows = last - first;
      if (!before.is_known) before.time = time_at(first);
      if (!after.is_known) after.time = time_at(last - 1);
      if (gap_runs != nullptr && !(before.is_known && after.is_known)) {
        const Run& run =
            gap_runs->runs[gap_runs->run_at.at(key_of(batch, group.hash, before.is_known ? Edge::end : Edge::start))];
        std::tie(before, after, rows) = std::tuple(carried(run.before), carried(run.after), run.rows);
        if (!before.is_known) before.time = run.first_time;
        if (!after.is_known) after.time = run.last_time;
      }
      if (static_cast<double>(rows) > longest.rows ||
          (std::isfinite(longest.seconds) && distance(before.time, after.time) / ticks_per_second_ > longest.seconds))
        continue;
      for (std::size_t place = first; place < last; ++place) visit(place, before, after);
    }
  }
}

Column Timeline::fill(const Column& column, Neighbour method, LongestGap longest, const GapRuns* gap_runs,
                      std::size_t batch, std::size_t* filled) const {
  Gaps gaps(*this, column);
  if (gaps.front() == Gaps::kNone) return column;
  std::size_t uncounted = 0;
  std::size_t& count = filled != nullptr ? *filled : uncounted;
  const auto donor_of = [&](std::size_t place, const Side& before, const Side& after) {
    const bool before_is_nearer =
        method == Neighbour::nearest && before.is_known &&
        (!after.is_known || distance(before.time, time_at(place)) <= distance(time_at(place), after.time));
    return before_is_nearer || method == Neighbour::previous ? before : after;
  };
  if (const auto* reals = std::get_if<Reals>(&column)) {
    Reals values(reals->size());
    std::size_t copied = 0;
    const auto cell_at = [&](std::size_t row) -> double& {
      if (row >= copied) {
        const std::size_t end = std::min(values.size(), (row / Gaps::kBlock + 1) * Gaps::kBlock);
        std::copy(reals->data() + copied, reals->data() + end, values.writable() + copied);
        copied = end;
      }
      return values.writable()[row];
    };
    const auto value_of = [&](const Side& side) {
      return side.carried != nullptr ? real_of(side.carried->bits) : (*reals)[side.row];
    };
    std::size_t own = 0;
    for_each_gap(gaps, longest, gap_runs, batch, [&](std::size_t place, const Side& before, const Side& after) {
      if (method != Neighbour::linear) {
        const Side donor = donor_of(place, before, after);
        if (!donor.is_known) return;
        cell_at(row_at(place)) = value_of(donor);
      } else {
        if (!before.is_known || !after.is_known) return;
        double& cell = cell_at(row_at(place));
        const double span = distance(before.time, after.time);
        cell =
            between(value_of(before), value_of(after), span > 0 ? distance(before.time, time_at(place)) / span : 0.5);
      }
      ++own;
    });
    cell_at(values.size() - 1);
    count += own;
    return values;
  }
  // The cells of donors in other batches follow the column's own.
  std::vector<std::uint32_t> sources(size(column));
  std::iota(sources.begin(), sources.end(), 0U);
  std::vector<Anchor> donors;
  const Anchor* last = nullptr;
  for_each_gap(gaps, longest, gap_runs, batch, [&](std::size_t place, const Side& before, const Side& after) {
    const Side donor = donor_of(place, before, after);
    if (!donor.is_known) return;
    if (donor.carried != nullptr && std::exchange(last, donor.carried) != donor.carried)
      donors.push_back(*donor.carried);
    sources[row_at(place)] =
        donor.carried != nullptr ? static_cast<std::uint32_t>(sources.size() + donors.size() - 1) : donor.row;
    ++count;
  });
  return take(donors.empty() ? column : concatenate(std::array{column, column_of(donors, column)}), sources);
}

}  // namespace tamis
