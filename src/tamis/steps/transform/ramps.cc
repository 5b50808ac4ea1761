#include "tamis/steps/transform/ramps.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/models/linear/additive.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/sorting.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/row_sample.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 20'000;
constexpr double kLargest = std::numeric_limits<double>::max();

class Ramps final : public Rule {
 public:
  Ramps(std::vector<double> knots, std::vector<std::string> names)
      : knots_(std::move(knots)), names_(std::move(names)) {
    if (!std::ranges::is_sorted(knots_) || names_.size() != knots_.size())
      fail("the knots must rise, and each have an output");
  }

  void save(Json& entry) const override { entry.update({{"knots", knots_}, {"outputs", names_}}); }

  Layout outputs(const Slot& input) const override {
    Layout layout = {input};
    for (const std::string& name : names_) layout.push_back(input.made(name, Role::part));
    return layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    outputs[0] = input;
    for (std::size_t i = 0; i < knots_.size(); ++i) {
      Reals ramp(size(input));
      clip(std::get<Reals>(input), knots_[i], top(i), ramp.writable());
      outputs[i + 1] = std::move(ramp);
    }
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector<Expr> outputs = {input};
    for (std::size_t i = 0; i < knots_.size(); ++i) {
      const Expr low = expr::number(knots_[i]);
      const Expr high = expr::number(top(i));
      const std::array cases = {std::pair(expr::less(input, low), low), std::pair(expr::less(high, input), high)};
      outputs.push_back(expr::choice(std::span(cases).first(i + 1 < knots_.size() ? 2 : 1), input));
    }
    return outputs;
  }

 private:
  double top(std::size_t i) const { return i + 1 < knots_.size() ? knots_[i + 1] : kLargest; }

  std::vector<double> knots_;
  std::vector<std::string> names_;
};

class RampState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.role == Role::measure ? Suits::yes : Suits::if_named;
  }

  RampState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup), sampler_(column_sampler(setup, kMostRows)) {}

  bool wants_rows() const { return wants_rows_; }
  void serialise(Archive& archive) { archive(wants_rows_, values_, labels_); }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    std::vector<std::uint32_t> rows;
    std::ranges::copy_if(setup_->samples->rows(sampler_, batch), std::back_inserter(rows),
                         [&](std::uint32_t row) { return !std::isnan(values[row]); });
    append_rows(values_, values, rows);
    if (setup_->options.flag("careful") && setup_->training.has_target) append_rows(labels_, batch.target, rows);
  }

  void merge(const RampState& later) {
    append_all(values_, later.values_);
    append_all(labels_, later.labels_);
  }

  void end_pass() {
    wants_rows_ = false;
    knots_ = knots_of(values_, static_cast<std::size_t>(setup_->options.number("bins")));
    if (!labels_.empty() && !knots_.empty() && !bends()) knots_.clear();
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    if (knots_.empty()) return nullptr;
    context.note(Topic::binned, context.training().rows(), "given " + describe_ramps(knots_));
    return make_ramps(knots_, context);
  }

 private:
  // Whether the ramps explain more than chance would of what a line leaves.
  bool bends() const {
    Dense left = additive_residuals({.matrix = as_matrix(values_)}, {labels_, setup_->training.classes}, Job(1));
    const double before = Moments(left.values()).deviation();
    remove_ramps(values_, knots_, left);
    const double ratio = before / Moments(left.values()).deviation();
    return chi_square_z(static_cast<double>(left.values().size()) * (ratio * ratio - 1),
                        static_cast<double>(knots_.size() * left.width())) > 3;
  }

  const Setup* setup_;
  Sampler sampler_;
  bool wants_rows_ = true;
  std::vector<double> values_;
  std::vector<double> labels_;
  std::vector<double> knots_;
};

}  // namespace

std::vector<double> knots_of(std::span<const double> values, std::size_t bins) {
  const std::vector<double> sorted = sort_values(values).values;
  std::vector<double> knots;
  for (std::size_t bin = 1; bin < bins && !sorted.empty(); ++bin) {
    const auto knot = std::max(sorted.begin() + static_cast<std::ptrdiff_t>(bin * sorted.size() / bins),
                               std::ranges::upper_bound(sorted, knots.empty() ? sorted[0] : knots.back()));
    if (knot != sorted.end() && *knot < sorted.back()) knots.push_back(*knot);
  }
  return knots;
}

// Each ramp is first made orthogonal to those before it.
void remove_ramps(std::span<const double> values, std::span<const double> knots, Dense& residuals) {
  Dense ramps(values.size(), knots.size());
  for (std::size_t i = 0; i < knots.size(); ++i) {
    clip(values, knots[i], kLargest, ramps.column(i).data());
    to_z_scores(ramps.column(i), Moments(ramps.column(i)), ramps.column(i));
    remove_line(values, ramps.column(i));
    for (std::size_t j = 0; j < i; ++j) remove_line(ramps.column(j), ramps.column(i));
    for (std::size_t k = 0; k < residuals.width(); ++k) remove_line(ramps.column(i), residuals.column(k));
  }
}

std::string describe_ramps(std::span<const double> knots) {
  std::vector<std::string> shown;
  std::ranges::transform(knots, std::back_inserter(shown), rounded);
  return fmt::format("ramps from {}", fmt::join(shown, "; "));
}

std::unique_ptr<Rule> make_ramps(std::vector<double> knots, FinishContext& context) {
  std::vector<std::string> names;
  names.reserve(knots.size());
  for (const double knot : knots) names.push_back(context.make_name("from " + rounded(knot)));
  return std::make_unique<Ramps>(std::move(knots), std::move(names));
}

std::unique_ptr<Learner> learn_ramps(const Setup& setup) { return ColumnLearner<RampState>::make(setup); }

std::unique_ptr<Rule> load_ramps(JsonReader& entry) {
  return std::make_unique<Ramps>(entry.numbers("knots"), entry.texts("outputs"));
}

}  // namespace tamis
