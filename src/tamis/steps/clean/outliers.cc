// Finds outliers by box plot, and clips, blanks or flags them, or drops their rows.
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/stats/association.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/drift.h"

namespace tamis {
namespace {

constexpr double kReportedFence = 1.5;
constexpr std::size_t kFewValues = 10;
constexpr double kTrend = 0.3;

enum class Treatment : std::uint8_t { clip, drop, blank, flag, keep };
constexpr std::array<std::string_view, 5> kTreatmentNames = {"clip", "drop", "blank", "flag", "keep"};

Treatment treatment_of(const Options& options) {
  return static_cast<Treatment>(choose("method", options.text("method"), kTreatmentNames));
}

class Fence final : public Rule, private CellFilter {
 public:
  Fence(Treatment treatment, Fences limits, std::string flag, DriftBaseline share)
      : treatment_(treatment), limits_(limits), flag_(std::move(flag)), share_(share) {}

  static std::unique_ptr<Rule> load(const Options& options, JsonReader& entry) {
    const Fences limits{entry.number("low"), entry.number("high")};
    if (limits.low > limits.high) fail("\"low\" is above \"high\"");
    const Treatment treatment = treatment_of(options);
    return std::make_unique<Fence>(treatment, limits, treatment == Treatment::flag ? entry.text("flag") : "",
                                   DriftBaseline(entry));
  }

  void save(Json& entry) const override {
    entry.update({{"low", limits_.low}, {"high", limits_.high}});
    if (treatment_ == Treatment::flag) entry["flag"] = flag_;
    share_.save(entry);
  }

  Layout outputs(const Slot& input) const override {
    return treatment_ == Treatment::flag ? Layout{input, input.made(flag_, Role::indicator)} : Layout{input};
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& changes) const override {
    const auto& values = std::get<Reals>(input);
    if (treatment_ == Treatment::clip) {
      Reals clipped(values.size());
      changes.count += clip(values, limits_.low, limits_.high, clipped.writable());
      outputs[0] = std::move(clipped);
      return;
    }
    changes.count += count_outside(values, limits_);
    outputs[0] = treatment_ != Treatment::blank ? values : Reals::generate(values.size(), [&](std::size_t row) {
      return is_outside(values[row]) ? kGap : values[row];
    });
    if (treatment_ == Treatment::flag)
      outputs[1] = Reals::generate(values.size(), [&](std::size_t row) { return is_outside(values[row]) ? 1.0 : 0.0; });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Expr low = expr::number(limits_.low);
    const Expr high = expr::number(limits_.high);
    const Expr is_under = expr::less(input, low);
    const Expr is_over = expr::less(high, input);
    const Expr outside = expr::either(is_under, is_over);
    if (treatment_ == Treatment::clip)
      return {expr::choice(std::array{std::pair(is_under, low), std::pair(is_over, high)}, input)};
    if (treatment_ == Treatment::blank)
      return {expr::choice(std::array{std::pair(outside, expr::number(kGap))}, input)};
    return treatment_ == Treatment::flag ? std::vector{input, expr::indicator(outside)} : std::vector{input};
  }

  const CellFilter* filter() const override { return treatment_ == Treatment::drop ? this : nullptr; }
  std::string which_rows() const override { return "with an outlier"; }

  void mark_rows(const Column& input, std::span<std::uint8_t> dropped) const override {
    const auto& values = std::get<Reals>(input);
    for (std::size_t row = 0; row < values.size(); ++row) dropped[row] |= is_outside(values[row]) ? 1 : 0;
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    share_.describe(change(changes.count), rows, "lie outside the fences", findings);
  }

  Finding change(std::size_t count) const {
    constexpr std::array kTopics = {Topic::clipped, Topic::flagged, Topic::blanked, Topic::flagged, Topic::flagged};
    constexpr std::array kVerbs = {"clipped to", "found outside", "blanked outside", "flagged outside",
                                   "found outside"};
    const auto index = static_cast<std::size_t>(treatment_);
    return {kTopics[index], "", count,
            fmt::format("{} {} the range {} to {}", counted(count, "value"), kVerbs[index], rounded(limits_.low),
                        rounded(limits_.high))};
  }

 private:
  bool is_outside(double value) const { return value < limits_.low || value > limits_.high; }

  Treatment treatment_;
  Fences limits_;
  std::string flag_;
  DriftBaseline share_;
};

// The first passes find the quartiles. One more counts the outliers, if there are any, and tries clipping them.
class OutlierState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.role == Role::measure ? Suits::yes : Suits::if_named;
  }

  OutlierState(const Setup& setup, const Slot& slot)
      : setup_(&setup),
        quartiles_(setup.options.text("quartiles") == "halves" ? QuartileRule::halves : QuartileRule::linear),
        raw_association_(setup.training.classes),
        clipped_association_(setup.training.classes) {
    setup.training.announce(quartiles_, slot);
  }

  bool wants_rows() const { return phase_ != Phase::done; }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    if (phase_ == Phase::extent) {
      extent_.merge(extent_of(values));
      add_distinct(values);
      if (is_careful() && setup_->training.blocks_are_periods)
        trend_.update(values, std::vector<double>(batch.blocks.begin(), batch.blocks.end()));
    }
    if (phase_ != Phase::trial) {
      quartiles_.update(values);
      return;
    }
    const std::size_t reported = count_outside(values, fences(kReportedFence));
    reported_ += reported;
    beyond_ += setup_->options.number("fence") == kReportedFence ? reported : count_outside(values, fences());
    if (!clips() || !is_careful() || !setup_->training.has_target || !exceeds(fences())) return;
    Reals clipped(values.size());
    clip(values, fences().low, fences().high, clipped.writable());
    raw_association_.update(values, batch.target);
    clipped_association_.update(clipped, batch.target);
  }

  void merge(const OutlierState& later) {
    if (phase_ != Phase::trial) {
      extent_.merge(phase_ == Phase::extent ? later.extent_ : Extent{});
      if (phase_ == Phase::extent) trend_.merge(later.trend_);
      add_distinct(later.distinct_);
      quartiles_.merge(later.quartiles_);
      return;
    }
    reported_ += later.reported_;
    beyond_ += later.beyond_;
    raw_association_.merge(later.raw_association_);
    clipped_association_.merge(later.clipped_association_);
  }

  void end_pass() {
    if (phase_ == Phase::trial) {
      phase_ = Phase::done;
    } else if (!quartiles_.end_pass()) {
      phase_ = Phase::quartiles;
    } else {
      const bool has_outliers = extent_.count > 0 && (exceeds(fences(kReportedFence)) || exceeds(fences()));
      phase_ = has_outliers ? Phase::trial : Phase::done;
    }
  }

  void serialise(Archive& archive) {
    archive(phase_, extent_, distinct_, trend_, quartiles_, reported_, beyond_, raw_association_, clipped_association_);
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    if (extent_.count == 0) return nullptr;
    const bool flat = quartiles_[0] == quartiles_[1];
    const bool few = is_careful() && distinct_.size() <= kFewValues;
    const bool weakens = clipped_association_.strength() < raw_association_.strength() * (1 - 1e-9);
    // Later rows may lie beyond all of these, and a far place is no mistake.
    const bool moves = setup_->training.blocks_are_periods && (weakens || std::abs(trend_.value()) > kTrend);
    const bool is_place = is_careful() && NameMeaning(context.slot().name).is_place;
    if (reported_ > 0 && distinct_.size() > 2 && flat) {
      context.note(Topic::outliers, 0,
                   fmt::format("most of its values are {}, so the other {} do not count as outliers",
                               rounded(quartiles_[0]), grouped(reported_)));
    } else if (reported_ > 0 && distinct_.size() > 2) {
      const Fences box = fences(kReportedFence);
      std::string text = fmt::format("{} outside the box plot's fences ({} to {})", counted(reported_, "value"),
                                     rounded(box.low), rounded(box.high));
      if (few) text += ", left alone since the column has few values";
      if (weakens && !few) text += ", left alone since clipping would weaken the link with the target";
      if ((moves || is_place) && !weakens && !few)
        text += moves ? ", left alone since the column moves with time" : ", left alone since they are places";
      context.note(Topic::outliers, reported_, std::move(text));
    }
    const Treatment treatment = treatment_of(setup_->options);
    if (treatment == Treatment::keep || flat || few || moves || is_place) return nullptr;
    const std::size_t count = weakens ? 0 : beyond_;
    auto rule = std::make_unique<Fence>(treatment, weakens ? Fences{extent_.min, extent_.max} : fences(),
                                        treatment == Treatment::flag ? context.make_name("outlier") : "",
                                        DriftBaseline(count, setup_->training.rows()));
    if (const Finding change = rule->change(count); count > 0 && treatment != Treatment::drop)
      context.note(change.topic, count, change.text,
                   is_careful() ? std::optional(hint("outliers", "keep")) : std::nullopt);
    return rule;
  }

 private:
  enum class Phase : std::uint8_t { extent, quartiles, trial, done };

  bool clips() const { return setup_->options.text("method") == "clip"; }
  bool is_careful() const { return setup_->options.flag("careful"); }
  Fences fences(double factor) const { return fences_of(quartiles_[0], quartiles_[1], factor); }
  Fences fences() const { return fences(setup_->options.number("fence")); }
  bool exceeds(Fences limits) const { return extent_.min < limits.low || extent_.max > limits.high; }

  void add_distinct(std::span<const double> values) {
    for (std::size_t i = 0; i < values.size() && distinct_.size() <= kFewValues; ++i) {
      std::size_t matches = std::isnan(values[i]) ? 1 : 0;
      for (const double known : distinct_) matches += known == values[i] ? 1 : 0;
      if (matches == 0) distinct_.push_back(values[i]);
    }
  }

  const Setup* setup_;
  Phase phase_ = Phase::extent;
  Extent extent_;
  std::vector<double> distinct_;  // Until there are more than a few.
  Correlation trend_;             // With the period.
  Quantiles quartiles_;
  std::size_t reported_ = 0;
  std::size_t beyond_ = 0;
  TargetAssociation raw_association_;
  TargetAssociation clipped_association_;
};

}  // namespace

StepType outliers_step() {
  return {
      .name = "outliers",
      .summary = "Finds values outside a box plot's fences.",
      .options =
          {
              {"method",
               "clip",
               "What to do with them. Rows are dropped only while fitting.",
               {kTreatmentNames.begin(), kTreatmentNames.end()}},
              {.name = "fence",
               .default_value = 1.5,
               .help = "How many IQR the fences lie beyond the quartiles.",
               .min = 0},
              {"quartiles", "linear", "NumPy's rule, or the medians of the two halves.", {"linear", "halves"}},
              {"careful", false, "Spare columns with few values, or whose outliers bear on the target."},
          },
      .learn = ColumnLearner<OutlierState>::make,
      .load = load_rules<Fence::load>,
      .traits =
          [](const Options& options) {
            return Traits{.target = options.flag("careful") ? TargetUse::optional : TargetUse::none,
                          .drops_rows = treatment_of(options) == Treatment::drop,
                          .finds_quantiles = true};
          },
  };
}

}  // namespace tamis
