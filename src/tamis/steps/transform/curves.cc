#include "tamis/steps/transform/curves.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/stats/power.h"
#include "tamis/stats/power_search.h"
#include "tamis/stats/quantile_levels.h"
#include "tamis/stats/sorting.h"
#include "tamis/steps/core/cell_sample.h"
#include "tamis/steps/core/column_learner.h"

namespace tamis {
namespace {

class Power final : public Rule {
 public:
  Power(double power, double centre, double spread) : power_(power), centre_(centre), spread_(spread) {
    if (spread <= 0) fail("\"spread\" must be above zero");
  }

  void save(Json& entry) const override { entry.update({{"power", power_}, {"centre", centre_}, {"spread", spread_}}); }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    Reals result(size(input));
    yeo_johnson(std::get<Reals>(input), power_, result.writable());
    standardise(result, centre_, spread_, result.writable());
    outputs[0] = std::move(result);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    return {
        expr::divide(expr::subtract(expr::yeo_johnson(input, power_), expr::number(centre_)), expr::number(spread_))};
  }

  Column invert(std::span<const Column> outputs) const override {
    const auto& values = std::get<Reals>(outputs[0]);
    return Reals::generate(
        values.size(), [&](std::size_t row) { return invert_yeo_johnson(values[row] * spread_ + centre_, power_); });
  }

 private:
  double power_;
  double centre_;
  double spread_;
};

class QuantileLevels final : public Rule {
 public:
  QuantileLevels(std::span<const double> quantiles, const Options& options)
      : quantiles_(Reals::copy_of(quantiles)), is_normal_(options.text("distribution") == "normal") {
    if (quantiles.empty() || !std::ranges::is_sorted(quantiles)) fail("there must be quantiles, in rising order");
  }

  void save(Json& entry) const override { entry["quantiles"] = std::vector(quantiles_.begin(), quantiles_.end()); }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    Reals levels(size(input));
    levels_among(std::get<Reals>(input), quantiles_, levels.writable());
    if (is_normal_) std::ranges::transform(levels, levels.writable(), probit);
    outputs[0] = std::move(levels);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Expr level = expr::quantile_level(input, quantiles_);
    return {is_normal_ ? expr::call(Op::probit, {level}) : level};
  }

  Column invert(std::span<const Column> outputs) const override {
    const auto& values = std::get<Reals>(outputs[0]);
    return Reals::generate(values.size(), [&](std::size_t row) {
      return quantile_at(is_normal_ ? normal_level(values[row]) : values[row], quantiles_);
    });
  }

 private:
  Reals quantiles_;
  bool is_normal_;
};

// The first pass takes a sample. A power is then refined on all the rows, and a last pass finds its results' moments.
class CurveState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.is_mostly_zero() ? Suits::if_named : Suits::yes;
  }

  CurveState(const Setup& setup, const Slot& /*slot*/)
      : setup_(&setup), sampler_(even_sampler(setup, is_power() ? 10'000 : 100'000, 2'000'000)) {}

  bool wants_rows() const { return phase_ != Phase::done; }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    if (phase_ == Phase::sampling) {
      extent_.merge(extent_of(values));
      for (const std::uint32_t row : setup_->samples->rows(sampler_, batch)) {
        if (!std::isnan(values[row])) sample_.push_back(values[row]);
      }
    } else if (phase_ == Phase::searching) {
      search_.update(values);
    } else {
      Reals raised(values.size());
      yeo_johnson(values, search_.power(), raised.writable());
      moments_.update(raised);
    }
  }

  void merge(const CurveState& later) {
    if (phase_ == Phase::sampling) extent_.merge(later.extent_);
    sample_.insert(sample_.end(), later.sample_.begin(), later.sample_.end());
    search_.merge(later.search_);
    moments_.merge(later.moments_);
  }

  void end_pass() {
    if (!is_power() || phase_ == Phase::measuring) {
      if (!is_power()) keep_quantiles();
      phase_ = Phase::done;
      return;
    }
    const bool is_known =
        phase_ == Phase::sampling ? search_.start(std::exchange(sample_, {}), extent_) : search_.end_pass();
    phase_ = !is_known ? Phase::searching : setup_->options.flag("standardise") ? Phase::measuring : Phase::done;
  }

  void serialise(Archive& archive) { archive(phase_, extent_, sample_, search_, moments_); }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    if (context.slot().role == Role::measure)
      context.note(Topic::scaled, extent_.count,
                   is_power() ? "scaled by the power " + rounded(search_.power()) : "scaled to its quantile levels");
    if (!is_power()) return std::make_unique<QuantileLevels>(sample_, setup_->options);
    return std::make_unique<Power>(search_.power(), moments_.mean(),
                                   moments_.deviation() > 0 ? moments_.deviation() : 1);
  }

 private:
  enum class Phase : std::uint8_t { sampling, searching, measuring, done };

  bool is_power() const { return setup_->options.text("method") == "power"; }

  // In place of the sample. The ends are those of all the rows.
  void keep_quantiles() {
    std::vector<double> sorted = std::exchange(sample_, {});
    if (sorted.size() < extent_.count) sorted.insert(sorted.end(), {extent_.min, extent_.max});
    sorted = sorted.empty() ? std::vector{0.0} : sort_values(sorted).values;
    const std::size_t count = std::min(sorted.size(), static_cast<std::size_t>(setup_->options.number("count")));
    for (std::size_t i = 0; i < count; ++i)
      sample_.push_back(
          quantile_at(static_cast<double>(i) / static_cast<double>(std::max<std::size_t>(1, count - 1)), sorted));
  }

  const Setup* setup_;
  Sampler sampler_;
  Phase phase_ = Phase::sampling;
  Extent extent_;
  std::vector<double> sample_;
  PowerSearch search_;
  Moments moments_;
};

}  // namespace

bool scales_by_curve(const Options& options) {
  return options.text("method") == "power" || options.text("method") == "quantile";
}

std::unique_ptr<Learner> learn_curves(const Setup& setup) { return ColumnLearner<CurveState>::make(setup); }

std::unique_ptr<Rule> load_curve(const Options& options, JsonReader& entry) {
  if (options.text("method") == "quantile")
    return std::make_unique<QuantileLevels>(entry.numbers("quantiles"), options);
  return std::make_unique<Power>(entry.number("power"), entry.number("centre"), entry.number("spread"));
}

}  // namespace tamis
