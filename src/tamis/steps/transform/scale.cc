// Brings numbers to a common scale.
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/transform/curves.h"
#include "tamis/steps/transform/lines.h"

namespace tamis {
namespace {

class Scaling final : public Rule {
 public:
  explicit Scaling(Line line) : line_(line) {}

  static std::unique_ptr<Rule> load(JsonReader& entry) {
    Line line{entry.number("centre"), entry.number("spread")};
    if (entry.has("factor")) line = {line.centre, line.spread, entry.number("factor"), entry.number("shift")};
    line.constant = entry.has("constant") && entry.flag("constant");
    if (line.spread <= 0 || line.factor <= 0) fail("\"spread\" and \"factor\" must be above zero");
    return std::make_unique<Scaling>(line);
  }

  void save(Json& entry) const override {
    entry.update({{"centre", line_.centre}, {"spread", line_.spread}});
    if (line_.has_range()) entry.update({{"factor", line_.factor}, {"shift", line_.shift}});
    if (line_.constant) entry["constant"] = true;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const auto& values = std::get<Reals>(input);
    Reals scaled(values.size());
    line_.apply(values, scaled.writable());
    outputs[0] = std::move(scaled);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Expr scaled = expr::divide(expr::subtract(input, expr::number(line_.centre)), expr::number(line_.spread));
    return {line_.has_range()
                ? expr::sum({expr::multiply(scaled, expr::number(line_.factor)), expr::number(line_.shift)})
                : scaled};
  }

  Column invert(std::span<const Column> outputs) const override {
    Reals values = Reals::copy_of(std::get<Reals>(outputs[0]));
    line_.invert(values, values.writable());
    return values;
  }

 private:
  Line line_;
};

class Logarithm final : public Rule {
 public:
  Logarithm(std::string column, double offset) : column_(std::move(column)), offset_(offset) {}

  void save(Json& entry) const override { entry["offset"] = offset_; }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const auto& values = std::get<Reals>(input);
    check(values, *context.batch);
    outputs[0] = Reals::generate(values.size(), [&](std::size_t row) {
      return offset_ == 1 ? std::log1p(values[row]) : std::log(values[row] + offset_);
    });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    return {expr::ln(expr::sum({input, expr::number(offset_)}))};
  }

  Column invert(std::span<const Column> outputs) const override {
    const auto& values = std::get<Reals>(outputs[0]);
    return Reals::generate(values.size(), [&](std::size_t row) {
      return offset_ == 1 ? std::expm1(values[row]) : std::exp(values[row]) - offset_;
    });
  }

  void check(const Reals& values, const Batch& batch) const {
    if (extent_of(values).min + offset_ > 0) return;
    const auto* first = std::ranges::find_if(values, [&](double value) { return value + offset_ <= 0; });
    fail(
        "column {} has {} on {}, and log scaling needs values above {}. Use another method, or write a plan that gives "
        "the step an offset or names its columns",
        in_quotes(column_), *first, batch.place(static_cast<std::size_t>(first - values.begin())), 0.0 - offset_);
  }

 private:
  std::string column_;
  double offset_;
};

class ScaleState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.is_mostly_zero() ? Suits::if_named : Suits::yes;
  }

  ScaleState(const Setup& setup, const Slot& slot) : options_(&setup.options), slot_(&slot) {
    quantiles_ = LineFormula(*options_).blank_quantiles();
    setup.training.announce(quantiles_, slot);
  }

  bool wants_rows() const { return !known_; }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    if (method() == "log") Logarithm(slot_->name, options_->number("offset")).check(values, batch);
    method() == "robust" ? quantiles_.update(values) : moments_.update(values);
  }

  void merge(const ScaleState& later) {
    moments_.merge(later.moments_);
    quantiles_.merge(later.quantiles_);
  }

  void end_pass() { known_ = method() != "robust" || quantiles_.end_pass(); }
  void serialise(Archive& archive) { archive(known_, moments_, quantiles_); }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const std::size_t count = std::max(moments_.count(), quantiles_.count());
    if (method() == "log") {
      context.note(Topic::scaled, count, fmt::format("scaled as ln(x + {})", options_->number("offset")));
      return std::make_unique<Logarithm>(slot_->name, options_->number("offset"));
    }
    const Line line = LineFormula(*options_)(moments_, quantiles_);
    if (slot_->role == Role::measure) {
      context.note(Topic::scaled, count,
                   fmt::format("scaled ({}) about {}, by {}", method(), rounded(line.centre),
                               rounded(line.spread / line.factor)));
    }
    return std::make_unique<Scaling>(line);
  }

 private:
  const std::string& method() const { return options_->text("method"); }

  const Options* options_;
  const Slot* slot_;
  bool known_ = false;
  Moments moments_;
  Quantiles quantiles_;
};

void check_scale(const Options& options) {
  for (const std::string_view name : {"range", "quantiles"}) {
    const std::vector<double>& ends = options.numbers(name);
    if (ends.size() != 2 || ends[0] >= ends[1]) fail("{} must be two numbers, the lower first", name);
  }
}

std::unique_ptr<Rule> load_scaling(const Options& options, JsonReader& entry) {
  if (scales_by_curve(options)) return load_curve(options, entry);
  if (options.text("method") != "log") return Scaling::load(entry);
  return std::make_unique<Logarithm>(entry.text("name"), entry.number("offset"));
}

}  // namespace

StepType scale_step() {
  return {
      .name = "scale",
      .summary = "Brings numbers to a common scale.",
      .options =
          {
              {"method",
               "zscore",
               "The formula.",
               {"zscore", "minmax", "decimal", "log", "robust", "power", "quantile"}},
              {.name = "range",
               .default_value = std::vector{0.0, 1.0},
               .help = "Where the least and the greatest value go.",
               .methods = {"minmax"},
               .min = -1e300,
               .max = 1e300},
              {.name = "offset", .default_value = 0.0, .help = "Added before the logarithm.", .methods = {"log"}},
              {.name = "quantiles",
               .default_value = std::vector{0.25, 0.75},
               .help = "The quantiles whose distance is the spread.",
               .methods = {"robust"},
               .min = 0,
               .max = 1},
              {.name = "centre",
               .default_value = true,
               .help = "Subtract the mean or the median.",
               .methods = {"zscore", "robust"}},
              {.name = "spread",
               .default_value = true,
               .help = "Divide by the spread.",
               .methods = {"zscore", "robust"}},
              {"standardise", true, "Give the results a mean of 0 and a deviation of 1.", {}, {"power"}},
              {.name = "count",
               .default_value = 1000.0,
               .help = "The most quantiles to keep.",
               .methods = {"quantile"},
               .min = 2,
               .max = 100'000,
               .whole = true},
              {"distribution", "uniform", "What the results follow.", {"uniform", "normal"}, {"quantile"}},
          },
      .learn =
          [](const Setup& setup) {
            return scales_by_curve(setup.options) ? learn_curves(setup) : ColumnLearner<ScaleState>::make(setup);
          },
      .load = load_rules<load_scaling>,
      .check = check_scale,
      .traits = [](const Options& options) { return Traits{.finds_quantiles = options.text("method") == "robust"}; },
  };
}

}  // namespace tamis
