// Gives repeated far values an indicator, so that they no longer stretch the scale of the others.
#include <algorithm>
#include <cmath>
#include <limits>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/far_clusters.h"
#include "tamis/stats/sorting.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/row_sample.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 20'000;
constexpr double kDay = 86'400;

// Dates are taken as days from 1970.
Reals values_of(const Column& column) {
  const auto* times = std::get_if<Times>(&column);
  return times != nullptr ? date_part(*times, DatePart::days) : to_reals(column);
}

Times time_at(double days, std::int64_t ticks_per_second, Clock clock) {
  const auto ticks = static_cast<std::int64_t>(std::round(days * kDay)) * ticks_per_second;
  return {Integers::copy_of({&ticks, 1}), ticks_per_second, clock};
}

class Extremes final : public Rule {
 public:
  struct Range {
    std::string name;
    double low = 0;
    double high = 0;
  };

  Extremes(std::vector<Range> ranges, double value) : ranges_(std::move(ranges)), value_(value) {}

  static std::unique_ptr<Rule> load(const Options& /*options*/, JsonReader& entry) {
    std::vector<Range> ranges;
    for (const Json& json : entry.list("outputs")) {
      JsonReader output(json);
      ranges.push_back({output.text("name"), output.number("low"), output.number("high")});
      output.finish();
    }
    return std::make_unique<Extremes>(std::move(ranges), entry.number("value"));
  }

  void save(Json& entry) const override {
    entry.update({{"value", value_}, {"outputs", Json::array()}});
    for (const auto& [name, low, high] : ranges_)
      entry["outputs"].push_back({{"name", name}, {"low", low}, {"high", high}});
  }

  // Ticks cannot count any other day.
  bool takes(Kind kind) const override {
    return kind == Kind::number || (kind == Kind::date && std::abs(value_) < 1e5);
  }

  Layout outputs(const Slot& input) const override {
    Layout layout = {input};
    for (const Range& range : ranges_) layout.push_back(input.made(range.name, Role::indicator));
    return layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const Reals values = values_of(input);
    std::vector<std::uint8_t> is_far(values.size());
    for (std::size_t i = 0; const Range& range : ranges_) {
      outputs[++i] = Reals::generate(values.size(), [&](std::size_t row) {
        const bool is_inside = values[row] > range.low && values[row] < range.high;
        is_far[row] |= is_inside ? 1 : 0;
        return is_inside ? 1.0 : 0.0;
      });
    }
    const auto replaced = [&]<class T>(const Buffer<T>& cells, T value) {
      return Buffer<T>::generate(cells.size(), [&](std::size_t row) { return is_far[row] != 0 ? value : cells[row]; });
    };
    if (const auto* times = std::get_if<Times>(&input)) {
      outputs[0] = Times{replaced(times->ticks, time_at(value_, times->ticks_per_second, times->clock).ticks[0]),
                         times->ticks_per_second, times->clock};
    } else {
      outputs[0] = replaced(values, value_);
    }
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const bool is_time = input->type == ExprType::time;
    const Expr value = is_time ? expr::date_part(input, DatePart::days) : input;
    const Expr usual = is_time ? expr::time(time_at(value_, 1, Clock::date)) : expr::number(value_);
    std::vector<Expr> outputs = {input};
    std::vector<std::pair<Expr, Expr>> cases;
    for (const Range& range : ranges_) {
      const Expr is_inside =
          expr::both(expr::less(expr::number(range.low), value), expr::less(value, expr::number(range.high)));
      cases.emplace_back(is_inside, usual);
      outputs.push_back(expr::indicator(is_inside));
    }
    outputs[0] = expr::choice(cases, input);
    return outputs;
  }

 private:
  std::vector<Range> ranges_;
  double value_;
};

class ExtremeState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return suits_if(slot.role == Role::measure && !slot.is_cross_fitted &&
                    (slot.kind == Kind::number || (slot.kind == Kind::date && slot.clock != Clock::time_of_day)));
  }

  ExtremeState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup), sampler_(column_sampler(setup, kMostRows)) {}

  bool wants_rows() const { return wants_rows_; }
  void merge(const ExtremeState& later) { append_all(sample_, later.sample_); }
  void serialise(Archive& archive) { archive(wants_rows_, sample_); }

  void update(const Column& column, const Batch& batch) {
    const Reals values = values_of(take(column, setup_->samples->rows(sampler_, batch)));
    sample_.insert(sample_.end(), values.begin(), values.end());
  }

  void end_pass() {
    wants_rows_ = false;
    found_ = find_far_clusters(sort_values(sample_).values);
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const Slot& slot = context.slot();
    const auto spelt = [&](double value) {
      std::string text;
      append_cell(
          slot.kind == Kind::date ? Column(time_at(std::floor(value), 1, Clock::date)) : Reals({&value, 1}, nullptr), 0,
          text);
      return text;
    };
    if (found_.clusters.empty() || !Extremes({}, found_.median).takes(slot.kind)) return nullptr;
    std::vector<Extremes::Range> ranges;
    for (const FarCluster& cluster : found_.clusters) {
      const std::string least = spelt(cluster.least);
      const std::string values = least == spelt(cluster.greatest) ? least : least + " to " + spelt(cluster.greatest);
      constexpr double kLargest = std::numeric_limits<double>::max();
      ranges.push_back({context.make_name("is " + values), std::max(-kLargest, cluster.least - cluster.margin),
                        std::min(kLargest, cluster.greatest + cluster.margin)});
      const std::size_t rows = context.training().rows();
      const std::size_t count = cluster.count * rows / sample_.size();
      context.note(
          Topic::extremes, count,
          fmt::format("{} lies far from the other values, in {}{}. It gets an indicator, and the others' median",
                      values, rows == sample_.size() ? "" : "about ", counted(count, "cell")),
          hint("keep_codes"));
    }
    return std::make_unique<Extremes>(std::move(ranges), found_.median);
  }

 private:
  const Setup* setup_;
  Sampler sampler_;
  bool wants_rows_ = true;
  std::vector<double> sample_;
  FarClusters found_;
};

}  // namespace

StepType extremes_step() {
  return {
      .name = "extremes",
      .summary = "Moves repeated far values, such as 98 among counts, to an indicator.",
      .learn = ColumnLearner<ExtremeState>::make,
      .load = load_rules<Extremes::load>,
      .traits = [](const Options&) { return Traits{.marks_extremes = true}; },
  };
}

}  // namespace tamis
