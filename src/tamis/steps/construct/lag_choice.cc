#include "tamis/steps/construct/lag_choice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "tamis/select/linear_screen.h"
#include "tamis/stats/order.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/calendar_copies.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

using Unit = Offset::Unit;
constexpr double kDay = 86'400;
constexpr std::size_t kMostRows = 20'000;
constexpr std::size_t kMostSources = 60;  // Besides the target.
constexpr std::size_t kMostScreened = 24;

// The commonest distance from one time of a group to the next.
struct Spacing {
  Offset step;
  double share = 0;    // Of the distances.
  double longest = 0;  // The steps that the table spans.

  // Below a half, the rows are events rather than readings.
  bool has_step() const { return share >= 0.5; }
  double steps_in(Offset offset) const {
    const auto seconds = [](Offset own) { return own.amount * (own.unit == Unit::months ? 30.4375 * kDay : 1); };
    return offset.unit == Unit::periods || step.unit == Unit::periods ? offset.amount : seconds(offset) / seconds(step);
  }
  Offset duration(double steps) const { return {step.unit, steps * step.amount}; }
  // Where many periods are absent, such as weekends, the last ones that there are say more than exact durations.
  Offset recent(double steps) const { return share >= 0.9 ? duration(steps) : Offset{Unit::periods, steps}; }
};

// Times fall within each group.
Spacing spacing_of(std::span<const std::int64_t> groups, std::span<const double> seconds, const Extent& table) {
  std::map<Offset, double> counts;
  double all = 0;
  for (std::size_t row = 1; row < seconds.size(); ++row) {
    const double distance = std::round(1000 * (seconds[row - 1] - seconds[row])) / 1000;
    if (groups[row] != groups[row - 1] || distance == 0) continue;
    const double months = std::round(distance / kDay / 30.4375);
    const bool is_months = months > 0 && std::abs(distance / kDay - 30.4375 * months) < 2.5;
    ++counts[is_months ? Offset{Unit::months, months} : Offset{Unit::seconds, distance}];
    ++all;
  }
  if (counts.empty()) return {};
  const auto [step, count] = *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  Spacing spacing{step, count / all};
  if (!spacing.has_step()) return {};
  spacing.longest = spacing.steps_in({Unit::seconds, table.max - table.min});
  return spacing;
}

// The day, the week and the year, in steps, as far as the table has seen each come round.
std::vector<double> seasons_of(const Spacing& spacing) {
  std::vector<double> seasons;
  if (!spacing.has_step()) return seasons;
  const bool has_months = spacing.step.unit == Unit::months;
  for (const double length : has_months ? std::vector{12.0} : std::vector{kDay, 7 * kDay, 364 * kDay}) {
    const double steps = length / spacing.step.amount;
    if (steps >= 2 && steps == std::floor(steps) && 2.5 * steps <= spacing.longest) seasons.push_back(steps);
  }
  return seasons;
}

double cycle_of(const Spacing& spacing) {
  const std::vector<double> seasons = seasons_of(spacing);
  return seasons.empty() || seasons[0] > 100 ? 7 : seasons[0];
}

struct Candidates {
  std::vector<PastValues::Wanted> sure;
  std::vector<PastValues::Wanted> screened;
};

void add_once(PastValues::Wanted wanted, bool is_sure, Candidates& candidates) {
  const auto is_same = [&](const PastValues::Wanted& own) {
    return own.values == wanted.values && own.offset == wanted.offset && own.statistic == wanted.statistic;
  };
  if (std::ranges::none_of(candidates.sure, is_same) && std::ranges::none_of(candidates.screened, is_same))
    (is_sure ? candidates.sure : candidates.screened).push_back(wanted);
}

void add_for_target(std::size_t j, const Spacing& spacing, double lead, Candidates& candidates) {
  const std::vector<double> seasons = seasons_of(spacing);
  const double cycle = cycle_of(spacing);
  const auto in_season = [&](double season, double back) { return (std::ceil(lead / season) + back) * season; };
  for (const double back : {0, 1, 2}) add_once({j, spacing.recent(lead + back)}, true, candidates);
  for (const double season : seasons) add_once({j, spacing.duration(in_season(season, 0))}, true, candidates);
  for (const double size : {cycle, 4 * cycle}) add_once({j, spacing.recent(size), Statistic::mean}, true, candidates);
  add_once({j, spacing.recent(cycle), Statistic::sd}, true, candidates);
  for (const double season : seasons) {
    for (const double back : {1, 2, 3})
      add_once({j, spacing.duration(in_season(season, back))}, back == 1 && season == cycle, candidates);
    add_once({j, spacing.duration(in_season(season, 0) + lead)}, false, candidates);
  }
  // A time that is no date does not say how long its seasons are.
  for (int back = 3; back <= (seasons.empty() ? 60 : 6); ++back)
    add_once({j, spacing.recent(lead + back)}, false, candidates);
  for (const Statistic statistic : {Statistic::min, Statistic::max})
    add_once({j, spacing.recent(cycle), statistic}, false, candidates);
  add_once({j, spacing.recent(13 * cycle), Statistic::mean}, false, candidates);
}

void add_for_other(std::size_t j, const Spacing& spacing, double lead, bool is_sure, Candidates& candidates) {
  const double cycle = cycle_of(spacing);
  add_once({j, spacing.recent(lead)}, is_sure, candidates);
  add_once({j, spacing.recent(cycle), Statistic::mean}, is_sure, candidates);
  if (is_sure) return;
  add_once({j, spacing.recent(lead + 1)}, false, candidates);
  for (const double size : {3.0, 4 * cycle}) add_once({j, spacing.recent(size), Statistic::mean}, false, candidates);
  add_once({j, spacing.recent(cycle), Statistic::sd}, false, candidates);
}

// Those that explain some of what the rows' own columns, and the sure candidates, leave of the target.
std::vector<std::size_t> screen(std::span<const Reals> known, std::span<const Reals> candidates, const Reals& target,
                                const Job& job) {
  std::vector<double> standard(target.size());
  to_z_scores(target, Moments(target), standard);
  LinearScreen model(z_scores_of(known, target.size()).view(), standard, {}, 1, job);
  std::vector<std::size_t> winners;
  for (const auto& effect :
       model.add_best(z_scores_of(candidates, target.size()),
                      {.tried = 10 * candidates.size(), .least_gain = 2e-4, .most = kMostScreened}))
    winners.push_back(effect.candidate);
  return winners;
}

}  // namespace

SeriesSample::SeriesSample(const Setup& setup, std::vector<std::size_t> positions)
    : setup_(&setup),
      positions_(std::move(positions)),
      most_rows_(setup.training.sample_rows(positions_.size() + 7 * std::min(positions_.size(), kMostSources) + 80, 0.5,
                                            kMostRows)) {}

void SeriesSample::update(const Batch& batch) {
  std::vector<std::uint64_t> groups(batch.rows);
  if (setup_->key_columns.group) hash_cells(batch.columns[*setup_->key_columns.group], groups);
  const std::optional<Column> time = time_of(batch, setup_->key_columns);
  const Reals times = time ? as_numbers(*time) : Reals();
  times_.merge(extent_of(times));
  std::vector<Reals> columns;
  for (const std::size_t j : positions_) columns.push_back(to_reals(batch.columns[j]));
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const double own = time ? times[row] : static_cast<double>(batch.position(row));
    if (std::isnan(own)) continue;
    keys_.push_back({groups[row], -own, batch.position(row)});
    for (const Reals& column : columns) cells_.push_back(column[row]);
    cells_.push_back(batch.target.empty() ? kGap : batch.target[row]);
  }
}

void SeriesSample::merge(const SeriesSample& later) {
  times_.merge(later.times_);
  append_all(keys_, later.keys_);
  append_all(cells_, later.cells_);
  if (keys_.size() > 4 * most_rows_) thin();
}

void SeriesSample::thin() {
  std::vector<std::size_t> rows(keys_.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto key_of = [&](std::size_t row) { return keys_[row]; };
  if (rows.size() > most_rows_) {
    std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(most_rows_), {}, key_of);
    rows.resize(most_rows_);
  }
  std::ranges::sort(rows, {}, key_of);
  const std::vector<Key> keys = std::exchange(keys_, {});
  const std::vector<double> cells = std::exchange(cells_, {});
  for (const std::size_t row : rows) {
    keys_.push_back(keys[row]);
    std::ranges::copy(std::span(cells).subspan(row * width(), width()), std::back_inserter(cells_));
  }
}

SeriesSample::Choice SeriesSample::choose(Offset horizon, bool takes_target) {
  thin();
  const Training& training = setup_->training;
  const std::size_t rows = keys_.size();
  const Integers groups =
      Integers::generate(rows, [&](std::size_t row) { return static_cast<std::int64_t>(keys_[row].group >> 1U); });
  const Reals times = Reals::generate(rows, [&](std::size_t row) { return -keys_[row].age; });
  std::vector<Reals> values;
  for (std::size_t j = 0; j < width(); ++j)
    values.push_back(Reals::generate(rows, [&](std::size_t row) { return cells_[row * width() + j]; }));
  const auto time = setup_->key_columns.time;
  const bool has_dates = time && setup_->input[*time].kind == Kind::date;
  if (!has_dates && horizon.unit != Unit::periods) fail("a duration needs a column of dates as the time");
  const Spacing spacing = has_dates ? spacing_of(groups, times, times_) : Spacing();
  const double lead = spacing.has_step() || horizon.unit == Unit::periods ? std::ceil(spacing.steps_in(horizon)) : 1;
  Choice choice{horizon.unit == Unit::periods ? spacing.recent(lead) : horizon};

  const bool screens = training.has_target && training.classes <= 2 && rows > 0;
  std::vector<double> strengths(positions_.size());
  for (std::size_t j = 0; screens && j < strengths.size(); ++j) {
    Correlation correlation;
    correlation.update(values[j], values.back());
    strengths[j] = std::isnan(correlation.value()) ? 0 : std::abs(correlation.value());
  }
  std::vector<std::size_t> sources = best_first(strengths);
  if (training.has_target) sources.resize(std::min(sources.size(), kMostSources));
  Candidates candidates;
  if (takes_target) add_for_target(positions_.size(), spacing, lead, candidates);
  const auto microseconds = [&](std::size_t row) { return std::llround(1e6 * times[row]); };
  const Column order = has_dates ? Column(Times{Integers::generate(rows, microseconds)}) : times;
  const CalendarCopies copies(order);
  for (const std::size_t j : sources) {
    if (!copies.part_of(values[j])) add_for_other(j, spacing, lead, !screens, candidates);
  }

  std::vector<PastValues::Wanted> chosen = candidates.sure;
  if (screens) {
    const Levels levels = to_levels(groups);
    const PastValues past(rows, &order, &levels, values, setup_->job);
    std::vector<Reals> known = past.columns(chosen, choice.horizon, 0, rows, setup_->job);
    for (const std::size_t j : sources) known.push_back(values[j]);
    known.push_back(times);
    for (const std::size_t winner :
         screen(known, past.columns(candidates.screened, choice.horizon, 0, rows, setup_->job), values.back(),
                setup_->job))
      chosen.push_back(candidates.screened[winner]);
  }
  std::ranges::sort(chosen, {}, [&](const PastValues::Wanted& own) {
    return std::tuple((own.values + 1) % width(), own.statistic, spacing.steps_in(own.offset), own.offset);
  });
  for (const auto& [j, offset, statistic] : chosen) {
    const bool is_target = j == positions_.size();
    choice.columns.push_back(
        {is_target ? training.target_name : setup_->input[positions_[j]].name, is_target, offset, statistic});
  }
  return choice;
}

}  // namespace tamis
