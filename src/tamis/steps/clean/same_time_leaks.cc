#include "tamis/steps/clean/same_time_leaks.h"

#include <cmath>
#include <map>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/linalg/products.h"
#include "tamis/select/linear_screen.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/calendar_copies.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 5000;
constexpr std::size_t kFewValues = 30;  // Promotions and holidays have no more.
constexpr std::size_t kMostKnown = 100;
constexpr std::size_t kMostClasses = 5;
constexpr double kDropFrom = 0.02;
constexpr double kWarnFrom = 0.1;
constexpr double kLeastT = 4;
constexpr double kRidge = 0.01;  // Series may differ by far more than their days do.

using Rows = std::vector<std::uint32_t>;

// Unlike a shop's floor area.
bool changes_within_groups(const Reals& values, const Codes& groups) {
  std::vector<double> seen(groups.counts.size(), kGap);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row]) || groups.of_row[row] == kLevelGap) continue;
    const double earlier = std::exchange(seen[static_cast<std::size_t>(groups.of_row[row])], values[row]);
    if (!std::isnan(earlier) && earlier != values[row]) return true;
  }
  return false;
}

// As the day of the year does: most of its changes are the same step.
bool counts_time(const Reals& values, const Rows& by_time) {
  std::map<double, std::size_t> steps;
  std::size_t changes = 0;
  std::size_t most = 0;
  for (std::size_t i = 1; i < by_time.size(); ++i) {
    const double step = values[by_time[i]] - values[by_time[i - 1]];
    if (std::islessgreater(step, 0)) ++changes, most = std::max(most, ++steps[step]);
  }
  return 5 * most > 3 * changes;
}

// The date itself gives the usual parts. Within one year, any other nearly equals a sum of those, and a linear model
// that fits the difference fails in January.
bool is_needless(const Reals& values, const CalendarCopies& copies) {
  const std::optional<DatePart> part = copies.part_of(values);
  return part && (std::ranges::count(kUsualDateParts, *part) > 0 || copies.lies_in_one_year());
}

// A running total tells of its own time by how fast it grows, and may start again. Other columns stay as they are.
Reals growth_if_running_total(const Reals& values, const Codes& groups, const Reals& times, const Rows& by_time) {
  std::vector<double> growth(values.size(), kGap);
  std::vector<std::optional<std::uint32_t>> last(groups.counts.size());
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (const std::uint32_t row : by_time) {
    if (std::isnan(values[row]) || groups.of_row[row] == kLevelGap) continue;
    const auto earlier = std::exchange(last[static_cast<std::size_t>(groups.of_row[row])], row);
    if (!earlier || times[*earlier] == times[row]) continue;
    const double change = values[row] - values[*earlier];
    rises += change > 0 ? 1 : 0;
    falls += change < 0 ? 1 : 0;
    if (change >= 0) growth[row] = change / (times[row] - times[*earlier]);
  }
  return rises > 4 * falls ? Reals::copy_of(growth) : values;
}

// A series' first rows have no past, and a model's errors there would drown all others. So this leaves only those of
// the columns that half of the rows have together, and returns those rows.
Rows keep_complete(std::vector<Reals>& past, Rows rows) {
  std::ranges::stable_sort(past, {}, [](const Reals& own) { return count_gaps(own); });
  const std::size_t fewest = rows.size() / 2;
  std::vector<Reals> kept;
  for (const Reals& column : past) {
    Rows fewer = rows;
    std::erase_if(fewer, [&](std::uint32_t row) { return std::isnan(column[row]); });
    if (fewer.size() > fewest) rows = std::move(fewer), kept.push_back(column);
  }
  past = std::move(kept);
  return rows;
}

Dense z_scores_in(std::vector<Reals> columns, const Rows& rows) {
  for (Reals& column : columns) column = std::get<Reals>(take(column, rows));
  return z_scores_of(columns, rows.size());
}

// Raises each reading's share to what it or its square explains of the screen's errors, if that is beyond chance.
void raise_shares(const LinearScreen& screen, const Dense& readings, std::span<double> shares) {
  const auto rows = static_cast<double>(readings.rows());
  const double left = dot(screen.errors(), screen.errors()) / rows;
  Dense squares = readings;
  for (double& value : squares.values()) value *= value;
  for (const Dense* candidates : {&readings, &std::as_const(squares)}) {
    for (const auto& [j, t, gain] : screen.effects_of(*candidates)) {
      const double share = left > 0 ? std::min(1.0, gain / left) : 0;
      // A few peak days make t small, however well the reading follows them.
      if (std::abs(t) >= kLeastT || share >= std::max(0.25, kLeastT * kLeastT / rows))
        shares[j] = std::max(shares[j], share);
    }
  }
}

RowSample sample_for(const Setup& setup) {
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; const Slot& slot : setup.input) {
    const bool is_key = j == setup.key_columns.group || j == setup.key_columns.time;
    if (is_key ? slot.kind <= Kind::date : slot.kind == Kind::number && slot.role != Role::passed)
      positions.push_back(j);
    ++j;
  }
  const std::size_t rows = setup.training.sample_rows(4 * positions.size(), 0.5, kMostRows);
  return {setup.training, std::move(positions), rows, mix(setup.training.seed, kMostRows)};
}

class SameTimeLearner final : public SampleLearner<SameTimeLearner> {
 public:
  explicit SameTimeLearner(const Setup& setup)
      : SampleLearner(sample_for(setup)),
        setup_(&setup),
        chosen_(chosen_columns(setup, [](const Options&, const Slot& slot) {
          return suits_if(slot.kind == Kind::number && slot.role == Role::measure);
        })) {}

  std::unique_ptr<Step> finish(Findings& findings) override {
    const Batch rows = sample_.release(setup_->input, setup_->job);
    const Columns columns = sort_out(rows);
    const std::vector<double> shares = shares_of(columns, rows);
    std::vector<NamedRule> rules;
    FinishContext context(*setup_, findings);
    for (const Slot* slot : columns.copies) {
      context.turn_to(*slot);
      const std::string cause = "a part of the time";
      context.note({.topic = Topic::useless, .text = cause, .undo = hint("keep", slot->feature), .cause = cause});
      rules.push_back({slot->name, make_removal()});
    }
    for (std::size_t j = 0; j < shares.size(); ++j) {
      const auto [slot, is_measured] = columns.suspects[j];
      context.turn_to(*slot);
      const std::string effect = fmt::format(
          "its value at the row's own time explains {:.0f}% of what the past leaves of the target", 100 * shares[j]);
      if (is_measured && shares[j] >= kDropFrom) {
        const std::string cause = "a leak, unless it is known in advance";
        context.note({.topic = Topic::leak,
                      .text = fmt::format("{}: {}", cause, effect),
                      .undo = hint("keep", slot->feature),
                      .value = shares[j],
                      .cause = cause});
        rules.push_back({slot->name, make_removal()});
      } else if (shares[j] >= kWarnFrom) {
        context.note(Topic::warning, 0,
                     compose("{}. If it is not known in advance, give {}", effect, hint("drop", slot->feature)));
      }
    }
    return std::make_unique<RuleStep>(std::move(rules), setup_->options);
  }

 private:
  struct Suspect {
    const Slot* slot;
    bool is_measured;  // Or else either its name or its few values suggest a plan.
  };

  struct Columns {
    std::vector<Reals> past;
    std::vector<Reals> known;
    std::vector<Reals> readings;
    std::vector<Suspect> suspects;    // One for each reading.
    std::vector<const Slot*> copies;  // Of parts of the time.
    Rows by_time;
    std::vector<std::uint64_t> periods;
  };

  Column key_column(const Batch& rows, std::optional<std::size_t> position) const {
    const std::vector<std::size_t>& positions = sample_.positions();
    const auto found = std::ranges::find(positions, position.value_or(setup_->input.size()));
    if (found == positions.end()) return Reals::generate(rows.rows, [](std::size_t) { return 0; });
    return rows.columns[static_cast<std::size_t>(found - positions.begin())];
  }

  Columns sort_out(const Batch& rows) const {
    Columns columns{.by_time = Rows(rows.rows), .periods = std::vector<std::uint64_t>(rows.rows)};
    const Codes groups = codes_of(key_column(rows, setup_->key_columns.group));
    const Column time = key_column(rows, setup_->key_columns.time);
    hash_cells(time, columns.periods);
    std::iota(columns.by_time.begin(), columns.by_time.end(), 0);
    const bool has_order = setup_->key_columns.time && !std::holds_alternative<Levels>(time);
    const Reals times = has_order ? as_numbers(time) : Reals();
    if (has_order) {
      std::erase_if(columns.by_time, [&](std::uint32_t row) { return std::isnan(times[row]); });
      std::ranges::stable_sort(columns.by_time, {}, [&](std::uint32_t row) { return times[row]; });
    }
    const CalendarCopies copies(time);
    const bool is_time_split = has_order && setup_->input[*setup_->key_columns.time].role != Role::passed;
    // Beside a price that is forecast, other prices are measured too.
    const bool names_count = !NameMeaning(setup_->training.target_name).is_planned;
    for (std::size_t i = 0; const std::size_t position : sample_.positions()) {
      const Slot& slot = setup_->input[position];
      const Column& column = rows.columns[i++];
      if (slot.kind != Kind::number) continue;
      const Reals values = to_reals(column);
      if (!std::ranges::binary_search(chosen_, position) || setup_->training.keep.contains(slot.feature)) {
        (slot.role == Role::past ? columns.past : columns.known).push_back(values);
        continue;
      }
      if (is_time_split && is_needless(values, copies)) {
        columns.copies.push_back(&slot);
        columns.known.push_back(values);
        continue;
      }
      const bool is_planned = names_count && NameMeaning(slot.name).is_planned;
      const bool has_few = codes_of(values).counts.size() <= kFewValues;
      const bool is_known = (is_planned && has_few) || !changes_within_groups(values, groups) ||
                            (has_order && counts_time(values, columns.by_time));
      if (is_known) {
        columns.known.push_back(values);
        continue;
      }
      columns.readings.push_back(has_order ? growth_if_running_total(values, groups, times, columns.by_time) : values);
      columns.suspects.push_back({&slot, !is_planned && !has_few});
    }
    return columns;
  }

  std::vector<double> shares_of(const Columns& columns, const Batch& batch) const {
    std::vector<double> shares(columns.readings.size());
    if (shares.empty()) return shares;
    std::vector<Reals> known = columns.past;
    const Rows rows = keep_complete(known, columns.by_time);
    append_all(known, columns.known);
    known.resize(std::min({known.size(), kMostKnown, rows.size() / 4}));
    const Dense base = z_scores_in(known, rows);
    const Dense readings = z_scores_in(columns.readings, rows);
    std::vector<std::uint64_t> periods;
    append_rows(periods, columns.periods, rows);
    const std::size_t classes = setup_->training.classes;
    for (std::size_t k = 0; k < (classes > 2 ? std::min(classes, kMostClasses) : 1); ++k) {
      const Reals target = Reals::generate(batch.rows, [&](std::size_t row) {
        return classes == 0 ? batch.target[row] : batch.target[row] == static_cast<double>(k) ? 1 : 0;
      });
      LinearScreen screen(base.view(), z_scores_in({target}, rows).column(0), {}, kRidge, setup_->job);
      screen.cluster_by(periods);
      raise_shares(screen, readings, shares);
    }
    return shares;
  }

  const Setup* setup_;
  std::vector<std::size_t> chosen_;
};

}  // namespace

std::unique_ptr<Learner> learn_same_time_leaks(const Setup& setup) { return std::make_unique<SameTimeLearner>(setup); }

}  // namespace tamis
