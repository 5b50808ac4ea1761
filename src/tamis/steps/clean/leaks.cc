// Drops the columns that restate the target, and warns of those that nearly do.
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "tamis/base/words.h"
#include "tamis/stats/association.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/core/group_states.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 30;
constexpr std::size_t kMostLevels = 100'000;
constexpr std::size_t kProductRows = 200;
constexpr std::size_t kMostProductColumns = 2000;

// Whether the target is one multiple of a · b, to 2%, in nine rows of ten.
bool product_gives(std::span<const double> a, std::span<const double> b, std::span<const double> target) {
  std::size_t rows = 0;
  std::size_t misses = 0;
  double previous = 0;
  for (std::size_t row = 0; row < target.size(); ++row) {
    const double ratio = target[row] / a[row] / b[row];
    if (!std::isnormal(ratio)) continue;
    // Comparing neighbours needs no median, and an odd row makes two misses.
    misses += rows++ > 0 && std::abs(ratio - previous) > 0.02 * std::abs(ratio) ? 1 : 0;
    if (misses > 3 + rows / 5) return false;
    previous = ratio;
  }
  return rows >= kFewestRows;
}

bool varies_widely(std::span<const double> values) {
  const Moments moments(values);
  return moments.deviation() > 0.05 * std::abs(moments.mean());
}

class LeakState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) { return suits_if(slot.kind <= Kind::date); }

  LeakState(const Setup& setup, const Slot& slot)
      : setup_(&setup),
        slot_(&slot),
        known_(!setup.training.has_target),
        gaps_(classes()),
        association_(classes()),
        has_levels_(slot.kind != Kind::category && classes() > 0),
        by_level_({.has_classes = classes() > 0}, setup, most_levels()) {}

  bool wants_rows() const { return !known_; }

  void update(const Column& column, const Batch& batch) {
    for (std::size_t row = 0; classes() > 0 && row < batch.rows; ++row)
      gaps_[static_cast<std::size_t>(batch.target[row])] += is_gap(column, row) ? 1 : 0;
    if (const auto* values = std::get_if<Reals>(&column)) {
      association_.update(*values, batch.target);
      count_ += extent_of(*values).count;
      add_first_rows(*values, batch.target);
    }
    if (slot_->kind == Kind::category) by_level_.update(std::get<Levels>(column), batch.target);
    // Numbers and dates are seldom levels, and show it within a few rows.
    for (std::size_t first = 0; first < batch.rows && has_levels_; first += 256) {
      std::vector<std::uint64_t> hashes(std::min<std::size_t>(256, batch.rows - first));
      hash_cells(slice(column, first, hashes.size()), hashes);
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        auto& counts = levels_[hashes[i]].classes;
        ++counts[batch.target[first + i]];
        has_levels_ &= counts.size() == 1;
      }
      check_levels();
    }
  }

  void merge(const LeakState& later) {
    for (std::size_t k = 0; k < gaps_.size(); ++k) gaps_[k] += later.gaps_[k];
    association_.merge(later.association_);
    count_ += later.count_;
    add_first_rows(later.first_values_, later.first_targets_);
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
    known_ = true;
    by_level_.end_pass([&](const std::string& level, const Level& sums) { levels_.emplace(hash_text(level), sums); });
  }
  void serialise(Archive& archive) {
    archive(known_, gaps_, association_, count_, first_values_, first_targets_, has_levels_, levels_, by_level_);
  }

  static void compare(std::span<LeakState> states) {
    for (std::size_t i = 1, own = 0; i < states.size(); ++i) {
      if (states[i].slot_->feature != states[own].slot_->feature) own = i;
      if (own != i && states[i].slot_->role == Role::indicator) states[i].marked_ = &states[own];
    }
    std::vector<LeakState*> factors;
    for (LeakState& state : states) {
      if (state.classes() == 0 && varies_widely(state.first_values_)) factors.push_back(&state);
    }
    std::ranges::stable_sort(factors, std::greater(),
                             [](const LeakState* state) { return state->association_.strength(); });
    factors.resize(std::min(factors.size(), kMostProductColumns));
    for (std::size_t i = 0; i < factors.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (product_gives(factors[i]->first_values_, factors[j]->first_values_, factors[i]->first_targets_))
          factors[j]->partner_ = factors[i]->slot_;
      }
    }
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
    if (const double strongest = std::max(association(), level_association);
        why.empty() && strongest >= setup_->options.number("warn_from"))
      why = fmt::format("its correlation with the target is {:.3f}", strongest);
    if (why.empty() && partner_ != nullptr)
      why = fmt::format("its product with {} gives the target", in_quotes(partner_->name));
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
  double association() const { return count_ >= kFewestRows ? association_.strength() : 0; }

  // Empty if it is none.
  std::string why_leak(double level_association) const {
    const Training& training = setup_->training;
    const double bar = setup_->options.number("drop_from");
    std::string why;
    for (std::size_t k = 0, all = std::reduce(gaps_.begin(), gaps_.end()); k < gaps_.size(); ++k) {
      const bool are_the_class = gaps_[k] == training.counts[k] && all == gaps_[k];
      const bool are_the_rest = gaps_[k] == 0 && all == training.rows() - training.counts[k];
      if (training.rows() >= kFewestRows && std::min(all, training.rows() - all) >= 3 &&
          (are_the_class || are_the_rest))
        why = "its gaps mark the class " + in_quotes(training.class_names[k]);
    }
    if (level_association >= (classes() > 0 ? 1 : bar)) why = "each of its values goes with one value of the target";
    if (association() >= bar) why = fmt::format("its correlation with the target is {:.4f}", association());
    return why;
  }

  void add_first_rows(std::span<const double> values, std::span<const double> target) {
    for (std::size_t row = 0; row < values.size() && first_values_.size() < kProductRows; ++row) {
      first_values_.push_back(values[row]);
      first_targets_.push_back(target[row]);
    }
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
      return setup_->training.rows() < kFewestRows ? 0 : correlation_ratio(groups);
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
  const Slot* partner_ = nullptr;
  const LeakState* marked_ = nullptr;  // For an indicator: the column whose marks it shows.
  bool known_;
  std::vector<std::size_t> gaps_;  // In each class.
  TargetAssociation association_;
  std::size_t count_ = 0;
  std::vector<double> first_values_;
  std::vector<double> first_targets_;
  bool has_levels_;              // Of numbers or dates: each value so far has one class.
  GroupStates<Level> by_level_;  // Of a category.
  std::map<std::uint64_t, Level> levels_;
};

void estimate_leaks(const Options& /*options*/, const Training& training, Footprint& footprint) {
  constexpr double kClassMomentBytes = 300;  // For a column and a class.
  constexpr double kClassCountBytes = 64;    // For a level and a class.
  if (!training.has_target) return;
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
              {.name = "drop_from",
               .default_value = 0.999,
               .help = "The correlation with the target from which a column goes.",
               .min = 0.5,
               .max = 1},
              {.name = "warn_from",
               .default_value = 0.95,
               .help = "The correlation from which it stays with a warning.",
               .min = 0.5,
               .max = 1},
          },
      .learn = ColumnLearner<LeakState>::make,
      .load = load_rules<load_removal>,
      .traits = [](const Options&) { return Traits{.target = TargetUse::optional, .only_removes = true}; },
      .estimate = estimate_leaks,
  };
}

}  // namespace tamis
