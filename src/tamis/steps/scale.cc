// Brings numbers to a common scale.
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/stats/moments.h"
#include "tamis/steps/rules.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

class Scaling final : public Rule {
 public:
  Scaling(double centre, double spread) : centre_(centre), spread_(spread) {}

  static std::unique_ptr<Rule> load(JsonReader& entry) {
    const double spread = entry.number("spread");
    if (spread <= 0) fail("\"spread\" must be above zero");
    return std::make_unique<Scaling>(entry.number("centre"), spread);
  }

  void save(Json& entry) const override { entry.update({{"centre", centre_}, {"spread", spread_}}); }

  void apply(const Column& input, const Batch& /*batch*/, std::span<Column> outputs,
             Oddities& /*changes*/) const override {
    const auto& values = std::get<Reals>(input);
    Reals scaled(values.size());
    standardise(values, centre_, spread_, scaled.writable());
    outputs[0] = std::move(scaled);
  }

 private:
  double centre_;
  double spread_;
};

class ScaleState {
 public:
  static bool suits(const Slot& slot) { return slot.kind == Kind::number && slot.role != Role::indicator; }

  ScaleState(const Setup& /*setup*/, const Slot& /*slot*/) {}

  bool wants_rows() const { return !known_; }
  void update(const Column& column, const Batch& /*batch*/) { moments_.update(std::get<Reals>(column)); }
  void merge(const ScaleState& later) { moments_.merge(later.moments_); }
  void end_pass() { known_ = true; }
  void serialise(Archive& archive) { archive(known_, moments_); }

  std::unique_ptr<Rule> finish(Finishing& /*finishing*/) const {
    return std::make_unique<Scaling>(moments_.mean(), moments_.deviation() > 0 ? moments_.deviation() : 1);
  }

 private:
  bool known_ = false;
  Moments moments_;
};

}  // namespace

StepType scale_step() {
  return {
      .name = "scale",
      .summary = "Brings numbers to a common scale.",
      .options = {{"method", "zscore", "The formula.", {"zscore"}}},
      .learn = RuleLearner<ScaleState>::make,
      .load = [](const Options&, JsonReader& entry) { return load_rule_step(entry, Scaling::load); },
  };
}

}  // namespace tamis
