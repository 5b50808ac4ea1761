#include "tamis/stats/timeline.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

enum class Edge : std::uint8_t { start, end };

std::uint64_t key_of(std::size_t batch, std::uint64_t group, Edge edge) {
  return mix(group, 2 * batch + (edge == Edge::end ? 1 : 0));
}
double real_of(std::int64_t bits) { return std::bit_cast<double>(bits); }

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

Timeline::Timeline(std::size_t rows, const Column* time, const Levels* groups, std::size_t first_row) {
  if (time == nullptr) {
    times_ = Integers::generate(rows, [&](std::size_t row) { return static_cast<std::int64_t>(first_row + row); });
  } else if (const auto* times = std::get_if<Times>(time)) {
    times_ = times->ticks;
    ticks_per_second_ = static_cast<double>(times->ticks_per_second);
  } else if (const auto* integers = std::get_if<Integers>(time)) {
    times_ = *integers;
  } else {
    const Reals reals = to_reals(*time);
    times_ = Integers::generate(rows, [&](std::size_t row) { return std::bit_cast<std::int64_t>(reals[row]); });
    times_are_reals_ = true;
  }
  const auto comes_first = [&](std::uint32_t a, std::uint32_t b) { return is_earlier(times_[a], times_[b]); };
  std::vector<LevelRows> parts(1, {.rows = std::vector<std::uint32_t>(rows)});
  std::iota(parts[0].rows.begin(), parts[0].rows.end(), 0U);
  if (groups != nullptr) parts = rows_by_level(*groups);
  for (auto& [name, part] : parts) {
    if (time != nullptr) std::erase_if(part, [&](std::uint32_t row) { return is_gap(*time, row); });
    if (!std::ranges::is_sorted(part, comes_first)) std::ranges::stable_sort(part, comes_first);
    if (!part.empty()) groups_.push_back({hash_text(name), order_.size(), order_.size() + part.size()});
    order_.insert(order_.end(), part.begin(), part.end());
  }
}

bool Timeline::is_earlier(std::int64_t a, std::int64_t b) const {
  return times_are_reals_ ? real_of(a) < real_of(b) : a < b;
}

// Ticks are subtracted as integers, since a double cannot tell one nanosecond of today from the next.
double Timeline::distance(std::int64_t earlier, std::int64_t later) const {
  if (times_are_reals_) return real_of(later) / 2 - real_of(earlier) / 2;
  return static_cast<double>(static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier));
}

Anchor Timeline::anchor_at(const Column& column, std::size_t place) const {
  const std::uint32_t row = order_[place];
  Anchor anchor{times_[row]};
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
    if (tail.time && is_earlier(times_[order_[group.start]], *tail.time)) return false;
    tail.time = times_[order_[group.end - 1]];
    const auto extend = [&](std::size_t first, std::size_t last, Edge edge) {
      if (first == last) return;
      if (!tail.run) {
        tail.run = gap_runs.runs.size();
        gap_runs.runs.push_back({.before = tail.anchor, .first_time = times_[order_[first]]});
      }
      gap_runs.runs[*tail.run].rows += last - first;
      gap_runs.runs[*tail.run].last_time = times_[order_[last - 1]];
      gap_runs.run_at[key_of(batch, group.hash, edge)] = *tail.run;
    };
    std::size_t first = group.start;
    while (first < group.end && is_gap(column, order_[first])) ++first;
    extend(group.start, first, Edge::start);
    if (first == group.end) continue;
    if (const auto run = std::exchange(tail.run, std::nullopt)) gap_runs.runs[*run].after = anchor_at(column, first);
    std::size_t last = group.end;
    while (is_gap(column, order_[last - 1])) --last;
    tail.anchor = anchor_at(column, last - 1);
    extend(last, group.end, Edge::end);
  }
  return true;
}

template <class Visit>
void Timeline::for_each_gap(const Column& column, LongestGap longest, const GapRuns* gap_runs, std::size_t batch,
                            const Visit& visit) const {
  for (const Group& group : groups_) {
    for (std::size_t first = group.start, last = first; first < group.end; first = ++last) {
      while (last < group.end && is_gap(column, order_[last])) ++last;
      if (last == first) continue;
      Run run{.rows = last - first, .first_time = times_[order_[first]], .last_time = times_[order_[last - 1]]};
      if (first > group.start) run.before = anchor_at(column, first - 1);
      if (last < group.end) run.after = anchor_at(column, last);
      if (gap_runs != nullptr && !(run.before && run.after))
        run = gap_runs->runs[gap_runs->run_at.at(key_of(batch, group.hash, run.before ? Edge::end : Edge::start))];
      const double span =
          distance(run.before ? run.before->time : run.first_time, run.after ? run.after->time : run.last_time);
      if (static_cast<double>(run.rows) > longest.rows || span / ticks_per_second_ > longest.seconds) continue;
      for (std::size_t at = first; at < last; ++at) visit(order_[at], run);
    }
  }
}

Column Timeline::fill(const Column& column, Neighbour method, LongestGap longest, const GapRuns* gap_runs,
                      std::size_t batch) const {
  if (method == Neighbour::linear) {
    Reals values = Reals::copy_of(std::get<Reals>(column));
    for_each_gap(column, longest, gap_runs, batch, [&](std::uint32_t row, const Run& run) {
      if (!run.before || !run.after) return;
      const double span = distance(run.before->time, run.after->time);
      values.writable()[row] = std::lerp(real_of(run.before->bits), real_of(run.after->bits),
                                         span > 0 ? distance(run.before->time, times_[row]) / span : 0.5);
    });
    return values;
  }
  // The donors' cells follow the column's own.
  std::vector<std::uint32_t> sources(size(column));
  std::iota(sources.begin(), sources.end(), 0U);
  std::vector<Anchor> donors;
  for_each_gap(column, longest, gap_runs, batch, [&](std::uint32_t row, const Run& run) {
    const bool before_is_nearer =
        run.before && (!run.after || distance(run.before->time, times_[row]) <= distance(times_[row], run.after->time));
    const auto& donor =
        (method == Neighbour::nearest ? before_is_nearer : method == Neighbour::previous) ? run.before : run.after;
    if (!donor) return;
    if (donors.empty() || donors.back().bits != donor->bits || donors.back().level != donor->level)
      donors.push_back(*donor);
    sources[row] = static_cast<std::uint32_t>(sources.size() + donors.size() - 1);
  });
  return take(concatenate(std::array{column, column_of(donors, column)}), sources);
}

}  // namespace tamis
