// Drops the columns that restate the target, and warns of those that nearly do.
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/select/identities.h"
#include "tamis/stats/association.h"
#include "tamis/stats/entropy.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/clean/formula_leaks.h"
#include "tamis/steps/clean/same_time_leaks.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/core/group_states.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLevels = 100'000;
constexpr std::size_t kFormulaRows = 250;
constexpr std::size_t kMostFormulaColumns = 2000;
constexpr std::size_t kOrderRows = 100'000;
constexpr double kExact = 1 - 1e-13;
constexpr double kSeparate = 0.999;  // Numbers that go so closely with classes lie in one tight cluster for each.

// A coarser column may be a strong cause, with little noise in each of its steps. So both must have many values, or
// each value of one must have its own of the other.
bool are_as_fine(std::span<const double> values, std::span<const double> targets) {
  const auto counts_of = [](std::span<const double> own) {
    std::vector<std::size_t> counts = codes_of(Reals(own, nullptr)).counts;
    std::ranges::sort(counts);
    return counts;
  };
  const auto are_many = [](const std::vector<std::size_t>& counts) {
    return counts.size() >= 15 && 3 * counts.back() < 2 * std::reduce(counts.begin(), counts.end());
  };
  const std::array counts = {counts_of(values), counts_of(targets)};
  const bool are_alike = std::min(counts[0].size(), counts[1].size()) >= 3 && counts[0].back() == counts[1].back() &&
                         10 * counts[0].size() >= 9 * counts[1].size() && counts[0].size() <= counts[1].size() &&
                         10 * counts[0].back() < 9 * values.size();
  return are_alike || std::ranges::all_of(counts, are_many);
}

// Some rows of a column of numbers, or of dates as seconds.
struct PairedSample {
  std::vector<double> values;
  std::vector<double> targets;
  std::vector<double> periods;

  void update(const Column& column, const Batch& batch, const Setup& setup, std::size_t size) {
    const Training& training = setup.training;
    const Buffer<std::uint32_t> rows = setup.samples->rows({training.counts, size, mix(training.seed, size)}, batch);
    std::ranges::copy(as_numbers(take(column, rows)), std::back_inserter(values));
    append_rows(targets, batch.target, rows);
    if (training.blocks_are_periods) append_rows(periods, batch.blocks, rows);
  }

  void merge(const PairedSample& later) {
    append_all(values, later.values);
    append_all(targets, later.targets);
    append_all(periods, later.periods);
  }

  void serialise(Archive& archive) { archive(values, targets, periods); }

  // Two columns that only ever grow with time are in the same order, and need have nothing to do with each other.
  bool has_the_targets_order() const {
    return is_monotone(values, targets) && are_as_fine(values, targets) && !is_monotone(periods, targets);
  }
};

class LeakState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return suits_if(slot.kind <= Kind::date && slot.role != Role::past);
  }

  LeakState(const Setup& setup, const Slot& slot)
      : setup_(&setup),
        slot_(&slot),
        known_(!setup.training.has_target),
        gaps_(classes()),
        extents_(slot.kind == Kind::category ? 0 : classes()),
        association_(classes()),
        has_levels_(slot.kind != Kind::category && classes() > 0),
        by_level_({.has_classes = classes() > 0}, setup, most_levels()) {}

  bool wants_rows() const { return !known_; }

  void update(const Column& column, const Batch& batch) {
    if (may_be_monotone_) {
      larger_sample_.update(column, batch, *setup_, kOrderRows);
      return;
    }
    if (classes() > 0) count_by_class(column, batch.target);
    if (classes() == 0 && slot_->kind != Kind::category) sample_.update(column, batch, *setup_, kFormulaRows);
    if (const auto* values = std::get_if<Reals>(&column)) {
      association_.update(*values, batch.target);
      count_ += extent_of(*values).count;
    }
    if (slot_->kind == Kind::category) by_level_.update(std::get<Levels>(column), batch.target);
    // Numbers and dates are seldom levels, and show it within a few rows.
    for (std::size_t first = 0; first < batch.rows && has_levels_; first += 256) {
      std::vector<std::uint64_t> hashes(std::min<std::size_t>(256, batch.rows - first));
      hash_cells(column, hashes, first);
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        auto& counts = levels_[hashes[i]].classes;
        ++counts[batch.target[first + i]];
        has_levels_ &= counts.size() == 1;
      }
      check_levels();
    }
  }

  void merge(const LeakState& later) {
    larger_sample_.merge(later.larger_sample_);
    if (may_be_monotone_) return;
    for (std::size_t k = 0; k < gaps_.size(); ++k) gaps_[k] += later.gaps_[k];
    for (std::size_t k = 0; k < extents_.size(); ++k) extents_[k].merge(later.extents_[k]);
    association_.merge(later.association_);
    count_ += later.count_;
    sample_.merge(later.sample_);
    by_level_.merge(later.by_level_);
    has_levels_ &= later.has_levels_;
    for (const auto& [hash, theirs] : later.levels_) {
      if (!has_levels_) break;
      Level& sums = levels_[hash];
      sums.merge(theirs);
      has_levels_ &= sums.classes.size() == 1;
    }
    check_levels();
  }

  void end_pass() {
    if (may_be_monotone_) {
      known_ = true;
      const PairedSample larger = std::exchange(larger_sample_, {});
      may_be_monotone_ = larger.has_the_targets_order() && is_made_from(larger.values, larger.targets);
      return;
    }
    // In a small sample, a column that is merely close to the target may have its order too.
    may_be_monotone_ = slot_->kind == Kind::number && sample_.has_the_targets_order();
    known_ = !may_be_monotone_;
    by_level_.end_pass([&](const std::string& level, const Level& sums) { levels_.emplace(hash_text(level), sums); });
  }
  void serialise(Archive& archive) {
    archive(known_, gaps_, extents_, association_, count_, sample_, may_be_monotone_, larger_sample_, has_levels_,
            levels_, by_level_);
  }

  static void compare(std::span<LeakState> states) {
    for (std::size_t i = 1, own = 0; i < states.size(); ++i) {
      if (states[i].slot_->feature != states[own].slot_->feature) own = i;
      if (own != i && states[i].slot_->role == Role::indicator) states[i].marked_ = &states[own];
    }
    std::vector<LeakState*> terms;
    for (LeakState& state : states) {
      if (!state.sample_.values.empty() && state.why_leak(0).empty()) terms.push_back(&state);
    }
    if (terms.empty()) return;
    std::ranges::stable_sort(terms, std::greater(),
                             [](const LeakState* state) { return state->association_.strength(); });
    terms.resize(std::min(terms.size(), kMostFormulaColumns));
    Matrix x{.rows = terms[0]->sample_.values.size()};
    std::vector<const Slot*> slots;
    for (const LeakState* term : terms) x.columns.push_back(term->sample_.values.data()), slots.push_back(term->slot_);
    const std::vector<FormulaLeak> leaks = find_formula_leaks(x, slots, terms[0]->sample_.targets);
    // A table that holds nothing else is that formula.
    const bool is_all = std::cmp_equal(
        std::ranges::count(leaks, true, &FormulaLeak::goes),
        std::ranges::count_if(terms[0]->setup_->input, [](const Slot& slot) { return slot.role == Role::measure; }));
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i]->formula_ = {leaks[i].why, leaks[i].goes && !is_all};
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const Training& training = setup_->training;
    if (!training.has_target) return nullptr;
    const bool is_kept = training.keep.contains(slot_->feature);
    if (marked_ != nullptr && !marked_->why_leak(marked_->association_of_levels()).empty())
      return is_kept ? nullptr : make_removal();
    const double level_association = association_of_levels();
    std::string why = why_leak(level_association);
    if (!why.empty() && !is_kept) {
      // The column itself stays if only its marks leak.
      context.note(marked_ != nullptr ? Topic::warning : Topic::leak, 0,
                   (marked_ != nullptr ? in_quotes(slot_->name) + " was dropped as a leak: " : "a leak: ") + why,
                   hint("keep", slot_->feature));
      return make_removal();
    }
    if (why.empty()) why = formula_.why;
    if (why.empty() && extents_.size() == 2 && std::min(extents_[0].count, extents_[1].count) >= kFewestLeakRows &&
        std::min(extents_[0].max, extents_[1].max) < std::max(extents_[0].min, extents_[1].min))
      why = "one cut in its values parts the two classes exactly";
    if (const double strongest = std::max(association(), level_association);
        why.empty() && strongest >= setup_->options.number("warn_from"))
      why = fmt::format("its correlation with the target is {:.3f}", strongest);
    if (!why.empty())
      context.note(Topic::warning, 0,
                   compose("{}. If it is not known before the target is, give {}", why, hint("drop", slot_->feature)));
    return nullptr;
  }

 private:
  // The target within one level.
  struct Level {
    Moments moments;
    std::map<double, std::size_t> classes;

    bool has_classes = false;

    void update(const Column& target) {
      const auto& values = std::get<Reals>(target);
      if (!has_classes) moments.update(values);
      for (std::size_t i = 0; has_classes && i < values.size(); ++i) ++classes[values[i]];
    }

    void merge(const Level& later) {
      moments.merge(later.moments);
      for (const auto& [label, count] : later.classes) classes[label] += count;
    }

    static bool end_pass() { return true; }
    void serialise(Archive& archive) { archive(moments, classes, has_classes); }
  };

  std::size_t classes() const { return setup_->training.classes; }

  std::size_t most_levels() const { return std::min(kMostLevels, setup_->training.rows() / 10); }
  double association() const { return count_ >= kFewestLeakRows ? association_.strength() : 0; }

  // Empty if it is none.
  std::string why_leak(double level_association) const {
    const Training& training = setup_->training;
    const double bar = std::min(kExact, setup_->options.number("drop_from"));
    std::string why = formula_.goes ? formula_.why : "";
    if (may_be_monotone_) why = "it rises and falls with the target, row by row";
    for (std::size_t k = 0, all = std::reduce(gaps_.begin(), gaps_.end()); k < gaps_.size(); ++k) {
      const bool are_the_class = gaps_[k] == training.counts[k] && all == gaps_[k];
      const bool are_the_rest = gaps_[k] == 0 && all == training.rows() - training.counts[k];
      if (training.rows() >= kFewestLeakRows && std::min(all, training.rows() - all) >= 3 &&
          (are_the_class || are_the_rest))
        why = "its gaps mark the class " + in_quotes(training.class_names[k]);
      if (all == 0 && has_own_value(k)) why = "one of its values marks the class " + in_quotes(training.class_names[k]);
    }
    if (level_association >= (classes() > 0 ? 1 : bar)) why = "each of its values goes with one value of the target";
    if (association() >= (classes() > 0 ? std::min(bar, kSeparate) : bar))
      why = fmt::format("its correlation with the target is {:.4f}", association());
    return why;
  }

  void count_by_class(const Column& column, std::span<const double> target) {
    const Reals values = extents_.empty() ? Reals() : as_numbers(column);
    for (std::size_t row = 0; row < target.size(); ++row) {
      const auto k = static_cast<std::size_t>(target[row]);
      const bool is_known = values.empty() ? !is_gap(column, row) : !std::isnan(values[row]);
      gaps_[k] += is_known ? 0 : 1;
      if (is_known && !values.empty()) extents_[k].merge({1, values[row], values[row]});
    }
  }

  // Whether all of one of two classes has one value, beyond all the other's, as an open end date has for those who
  // stayed.
  bool has_own_value(std::size_t k) const {
    if (extents_.size() != 2) return false;
    const Extent& own = extents_[k];
    const Extent& other = extents_[1 - k];
    return std::min(own.count, other.count) >= kFewestLeakRows / 2 && own.min == own.max &&
           (own.max < other.min || own.min > other.max);
  }

  void check_levels() {
    has_levels_ &= levels_.size() <= most_levels();
    if (!has_levels_) levels_.clear();
  }

  // The correlation ratio, or for classes the root of Goodman and Kruskal's τ. Each is |r| where there are two levels.
  double association_of_levels() const {
    if (levels_.size() < 2) return 0;
    if (classes() == 0) {
      std::vector<Moments> groups;
      for (const auto& entry : levels_) groups.push_back(entry.second.moments);
      return setup_->training.rows() < kFewestLeakRows ? 0 : correlation_ratio(groups);
    }
    const auto impurity = [](const auto& counts) {
      double rows = 0;
      double squares = 0;
      for (const std::size_t count : counts) {
        rows += static_cast<double>(count);
        squares += static_cast<double>(count) * static_cast<double>(count);
      }
      return (rows * rows - squares) / rows;
    };
    double within = 0;
    for (const auto& entry : levels_) within += impurity(std::views::values(entry.second.classes));
    const double whole = impurity(setup_->training.counts);
    return whole > 0 ? std::sqrt(std::max(0.0, 1 - within / whole)) : 0;
  }

  const Setup* setup_;
  const Slot* slot_;
  FormulaLeak formula_;
  const LeakState* marked_ = nullptr;  // For an indicator: the column whose marks it shows.
  bool known_;
  std::vector<std::size_t> gaps_;  // In each class.
  std::vector<Extent> extents_;
  TargetAssociation association_;
  std::size_t count_ = 0;
  PairedSample sample_;
  bool may_be_monotone_ = false;  // If so, a second pass takes a larger sample.
  PairedSample larger_sample_;
  bool has_levels_;              // Of numbers or dates: each value so far has one class.
  GroupStates<Level> by_level_;  // Of a category.
  std::map<std::uint64_t, Level> levels_;
};

bool is_exact(const Options& options) { return options.text("method") == "exact"; }

void estimate_leaks(const Options& options, const Training& training, Footprint& footprint) {
  constexpr double kClassMomentBytes = 300;  // For a column and a class.
  constexpr double kClassCountBytes = 64;    // For a level and a class.
  if (!training.has_target || !is_exact(options)) return;
  const auto rows = static_cast<double>(training.rows());
  const auto classes = static_cast<double>(training.classes);
  double bytes = 0;
  for (const Footprint::Feature& feature : footprint.features) {
    if (feature.field->passed || feature.field->kind > Kind::text) continue;
    const double levels = feature.field->kind == Kind::category
                              ? std::min({feature.statistics->sketch.distinct(), rows / 10, double{kMostLevels}})
                              : 0;
    bytes +=
        classes * kClassMomentBytes + levels * 2 * kLevelBytes + std::min(rows, levels * classes) * kClassCountBytes;
  }
  footprint.add_need(
      {bytes,
       fmt::format("searching {} for leaks{}", counted(footprint.features.size(), "column"), for_classes(training)),
       compose("{} some columns", hint("drop"))});
}

}  // namespace

StepType leaks_step() {
  return {
      .name = "leaks",
      .summary = "Drops columns that restate the target.",
      .options =
          {
              {"method",
               "exact",
               "Drop those that give it exactly, or those that a forecast would not know in advance.",
               {"exact", "same_time"}},
              {.name = "time",
               .default_value = "",
               .help = "The column that orders the rows. A number that counts days or weeks is known.",
               .methods = {"same_time"}},
              {.name = "group",
               .default_value = "",
               .help = "The column that names each series. A number that never changes within one is known.",
               .methods = {"same_time"}},
              {.name = "drop_from",
               .default_value = 1.0,
               .help = "The correlation with the target from which a column goes.",
               .methods = {"exact"},
               .min = 0.5,
               .max = 1},
              {.name = "warn_from",
               .default_value = 0.95,
               .help = "The correlation from which it stays with a warning.",
               .methods = {"exact"},
               .min = 0.5,
               .max = 1},
          },
      .learn =
          [](const Setup& setup) {
            return is_exact(setup.options) ? ColumnLearner<LeakState>::make(setup) : learn_same_time_leaks(setup);
          },
      .load = load_rules<load_removal>,
      .traits =
          [](const Options& options) {
            return Traits{.target = is_exact(options) ? TargetUse::optional : TargetUse::required, .keeps_cells = true};
          },
      .estimate = estimate_leaks,
  };
}

}  // namespace tamis
