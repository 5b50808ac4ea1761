// Finds outliers by box plot, and clips them.
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/link.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/rules.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

constexpr double kReportedFence = 1.5;
constexpr std::size_t kFewValues = 10;

class Clip final : public Rule {
 public:
  explicit Clip(Fences limits) : limits_(limits) {}

  static std::unique_ptr<Rule> load(JsonReader& entry) {
    const Fences limits{entry.number("low"), entry.number("high")};
    if (limits.low > limits.high) fail("\"low\" is above \"high\"");
    return std::make_unique<Clip>(limits);
  }

  void save(Json& entry) const override { entry.update({{"low", limits_.low}, {"high", limits_.high}}); }

  void apply(const Column& input, const Batch& /*batch*/, std::span<Column> outputs, Oddities& changes) const override {
    const auto& values = std::get<Reals>(input);
    Reals clipped(values.size());
    changes.count += clip(values, limits_.low, limits_.high, clipped.writable());
    outputs[0] = std::move(clipped);
  }

  std::optional<Finding> describe(const Oddities& changes, std::size_t /*rows*/) const override {
    return Finding{
        .topic = Topic::clipped, .count = changes.count, .text = counted(changes.count, "value") + " clipped"};
  }

 private:
  Fences limits_;
};

// The first passes find the quartiles. One more counts the outliers, if there are any, and tries clipping them.
class OutlierState {
 public:
  static bool suits(const Slot& slot) { return slot.kind == Kind::number && slot.role == Role::measure; }

  OutlierState(const Setup& setup, const Slot& /*slot*/)
      : setup_(&setup), raw_link_(setup.training.classes), clipped_link_(setup.training.classes) {}

  bool wants_rows() const { return phase_ != Phase::done; }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    if (phase_ == Phase::survey) {
      extent_.merge(extent_of(values));
      add_distinct(values);
    }
    if (phase_ != Phase::trial) {
      quartiles_.update(values);
      return;
    }
    Reals clipped(values.size());
    reported_ += clip(values, fences(kReportedFence).low, fences(kReportedFence).high, clipped.writable());
    beyond_ += clip(values, fences().low, fences().high, clipped.writable());
    if (!clips() || !is_careful() || !setup_->training.has_target || !exceeds(fences())) return;
    raw_link_.update(values, batch.target);
    clipped_link_.update(clipped, batch.target);
  }

  void merge(const OutlierState& later) {
    if (phase_ != Phase::trial) {
      extent_.merge(phase_ == Phase::survey ? later.extent_ : Extent{});
      add_distinct(later.distinct_);
      quartiles_.merge(later.quartiles_);
      return;
    }
    reported_ += later.reported_;
    beyond_ += later.beyond_;
    raw_link_.merge(later.raw_link_);
    clipped_link_.merge(later.clipped_link_);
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
    archive(phase_, extent_, distinct_, quartiles_, reported_, beyond_, raw_link_, clipped_link_);
  }

  std::unique_ptr<Rule> finish(Finishing& finishing) const {
    if (extent_.count == 0) return nullptr;
    const bool flat = quartiles_[0] == quartiles_[1];
    const bool few = is_careful() && distinct_.size() <= kFewValues;
    const bool weakens = clipped_link_.strength() < raw_link_.strength() * (1 - 1e-9);
    if (reported_ > 0 && distinct_.size() > 2) {
      const Fences box = fences(kReportedFence);
      std::string text = fmt::format("{} outside the box plot's fences ({} to {})", counted(reported_, "value"),
                                     rounded(box.low), rounded(box.high));
      if (flat) text += ", left alone since most values are equal";
      if (few && !flat) text += ", left alone since the column has few values";
      if (weakens && !few && !flat) text += ", left alone since clipping would weaken the link with the target";
      finishing.note(Topic::outliers, reported_, std::move(text));
    }
    if (!clips() || flat || few) return nullptr;
    if (weakens) return std::make_unique<Clip>(Fences{extent_.min, extent_.max});
    if (beyond_ > 0) {
      finishing.note(Topic::clipped, beyond_,
                     fmt::format("{} clipped to the range {} to {}", counted(beyond_, "value"), rounded(fences().low),
                                 rounded(fences().high)),
                     "--outliers keep");
    }
    return std::make_unique<Clip>(fences());
  }

 private:
  enum class Phase : std::uint8_t { survey, quartiles, trial, done };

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
  Phase phase_ = Phase::survey;
  Extent extent_;
  std::vector<double> distinct_;  // Until there are more than a few.
  Quantiles quartiles_{{0.25, 0.75}};
  std::size_t reported_ = 0;
  std::size_t beyond_ = 0;
  Link raw_link_;
  Link clipped_link_;
};

}  // namespace

StepType outliers_step() {
  return {
      .name = "outliers",
      .summary = "Finds values outside a box plot's fences.",
      .options =
          {
              {"method", "clip", "What to do with them.", {"clip", "keep"}},
              {.name = "fence",
               .fallback = 1.5,
               .help = "How many IQR the fences lie beyond the quartiles.",
               .least = 0},
              {"careful", false,
               "Skip columns with at most 10 values, and clamp to the training range where clipping would weaken the "
               "link with the target."},
          },
      .learn = RuleLearner<OutlierState>::make,
      .load = [](const Options&, JsonReader& entry) { return load_rule_step(entry, Clip::load); },
  };
}

}  // namespace tamis
