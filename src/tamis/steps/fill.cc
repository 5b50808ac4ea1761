// Fills the gaps in numbers.
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/rules.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

class Filling final : public Rule {
 public:
  Filling(double value, std::string indicator) : value_(value), indicator_(std::move(indicator)) {}

  static std::unique_ptr<Rule> load(JsonReader& entry) {
    const double value = entry.number("value");
    return std::make_unique<Filling>(value, entry.has("indicator") ? entry.text("indicator") : "");
  }

  void save(Json& entry) const override {
    entry["value"] = value_;
    if (!indicator_.empty()) entry["indicator"] = indicator_;
  }

  Layout outputs(const Slot& input) const override {
    if (indicator_.empty()) return {input};
    return {input, {indicator_, Kind::number, input.source, Role::indicator}};
  }

  void apply(const Column& input, const Batch& /*batch*/, std::span<Column> outputs, Oddities& changes) const override {
    const auto& values = std::get<Reals>(input);
    Reals filled(values.size());
    changes.count += fill_gaps(values, value_, filled.writable());
    outputs[0] = std::move(filled);
    if (indicator_.empty()) return;
    Reals marks(values.size());
    mark_gaps(values, marks.writable());
    outputs[1] = std::move(marks);
  }

  std::optional<Finding> describe(const Oddities& changes, std::size_t /*rows*/) const override {
    return Finding{.topic = Topic::filled, .count = changes.count, .text = counted(changes.count, "gap") + " filled"};
  }

 private:
  double value_;
  std::string indicator_;
};

class FillState {
 public:
  static bool suits(const Slot& slot) { return slot.kind == Kind::number; }

  FillState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup) {}

  bool wants_rows() const { return !known_; }
  void update(const Column& column, const Batch& /*batch*/) { median_.update(std::get<Reals>(column)); }
  void merge(const FillState& later) { median_.merge(later.median_); }
  void end_pass() { known_ = median_.end_pass(); }
  void serialise(Archive& archive) { archive(known_, median_); }

  std::unique_ptr<Rule> finish(Finishing& finishing) const {
    const double value = median_.count() == 0 ? 0 : median_[0];
    const std::size_t gaps = setup_->training.rows() - median_.count();
    if (gaps == 0 || finishing.slot().role != Role::measure) return std::make_unique<Filling>(value, "");
    const std::string indicator = setup_->options.flag("indicator") ? finishing.make_name("missing") : "";
    finishing.note(Topic::filled, gaps,
                   fmt::format("{} filled with the median, {}", counted(gaps, "gap"), rounded(value)));
    return std::make_unique<Filling>(value, indicator);
  }

 private:
  const Setup* setup_;
  bool known_ = false;
  Quantiles median_{{0.5}};
};

}  // namespace

StepType fill_step() {
  return {
      .name = "fill",
      .summary = "Fills gaps.",
      .options =
          {
              {"method", "median", "What to fill them with.", {"median"}},
              {"indicator", false, "Add a 0/1 column that marks the gaps, where the training rows have any."},
          },
      .learn = RuleLearner<FillState>::make,
      .load = [](const Options&, JsonReader& entry) { return load_rule_step(entry, Filling::load); },
  };
}

}  // namespace tamis
