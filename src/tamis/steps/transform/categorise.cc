// A whole number may be a code, such as a shop or a postcode. Held-out rows decide.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/models/linear/additive.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/cross_fit.h"
#include "tamis/steps/core/dataset.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/steps/core/sample_cost.h"
#include "tamis/steps/transform/ramps.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 20'000;
constexpr std::size_t kFewestRowsEach = 4;  // On average, for a value.
constexpr std::size_t kFewValues = 24;
constexpr std::size_t kRamps = 6;
constexpr std::array kCyclicParts = {DatePart::month, DatePart::weekday, DatePart::hour};

// A number, or a part of a date.
struct Copy {
  std::string name;
  std::optional<DatePart> part;

  Reals values(const Column& column) const {
    if (!part) return to_reals(column);
    const Reals parts = date_part(std::get<Times>(column), *part);
    return Reals::generate(parts.size(), [&](std::size_t row) { return std::floor(parts[row]); });
  }
};

class CategoryCopies final : public Rule {
 public:
  explicit CategoryCopies(std::vector<Copy> copies) : copies_(std::move(copies)) {}

  static std::unique_ptr<Rule> load(const Options& /*options*/, JsonReader& entry) {
    if (entry.has("knots")) return load_ramps(entry);
    std::vector<Copy> copies;
    for (const Json& json : entry.list("outputs")) {
      JsonReader output(json);
      copies.push_back({output.text("name")});
      if (output.has("part")) copies.back().part = static_cast<DatePart>(output.choice("part", kDatePartNames));
      output.finish();
    }
    return std::make_unique<CategoryCopies>(std::move(copies));
  }

  void save(Json& entry) const override {
    Json& outputs = entry["outputs"] = Json::array();
    for (const Copy& copy : copies_) {
      outputs.push_back({{"name", copy.name}});
      if (copy.part) outputs.back()["part"] = name_of(*copy.part);
    }
  }

  bool takes(Kind kind) const override {
    return std::ranges::all_of(copies_,
                               [&](const Copy& copy) { return kind == (copy.part ? Kind::date : Kind::number); });
  }

  Layout outputs(const Slot& input) const override {
    Layout layout = {input};
    for (const Copy& copy : copies_) layout.push_back(input.made(copy.name, Role::part, Kind::category));
    return layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    outputs[0] = input;
    for (std::size_t i = 0; i < copies_.size(); ++i) outputs[i + 1] = to_levels(copies_[i].values(input));
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector<Expr> outputs = {input};
    for (const Copy& copy : copies_)
      outputs.push_back(expr::to_text(copy.part ? expr::floor(expr::date_part(input, *copy.part)) : input));
    return outputs;
  }

 private:
  std::vector<Copy> copies_;
};

struct Candidate {
  std::size_t position = 0;  // In the input.
  Copy copy;
  Reals values;
  Codes codes;
  double gain = 0;
  std::vector<double> knots;  // If ramps serve as well as a category.
};

// Tries each value's mean, from the other folds, on what a linear model of all the columns leaves.
class Trial {
 public:
  Trial(const Training& training, Batch rows, Dense residuals, std::size_t candidates)
      : training_{.counts = {rows.rows}, .seed = training.seed, .blocks_are_periods = training.blocks_are_periods},
        rows_(std::move(rows)),
        residuals_(std::move(residuals)),
        least_gain_(training.classes > 0 ? 0.001 : 0.002),
        least_z_(std::max(2.0, z_beyond_chance(candidates) - 1)) {}

  // The share of the target's variance that it explains, or 0 if that is slight or could be chance. `left` gets the
  // rest.
  double gain(const Candidate& candidate, Dense& left) const {
    left = residuals_;
    for (std::size_t k = 0; k < left.width(); ++k) remove_line(candidate.values, left.column(k));
    remove_ramps(candidate.values, candidate.knots, left);
    std::vector<double> gains(rows_.rows);
    for (std::size_t k = 0; k < left.width(); ++k) {
      const Reals means = residual_means(candidate.codes, left.column(k));
      for (std::size_t row = 0; row < rows_.rows; ++row) {
        gains[row] += (2 * left(row, k) - means[row]) * means[row] / static_cast<double>(left.width());
        left(row, k) -= means[row];
      }
    }
    const Moments moments(gains);
    const double error = moments.deviation() / std::sqrt(static_cast<double>(rows_.rows));
    return moments.mean() > std::max(least_gain_, least_z_ * error) ? moments.mean() : 0;
  }

  void accept(Dense left) { residuals_ = std::move(left); }

 private:
  Reals residual_means(const Codes& codes, std::span<const double> residuals) const {
    Batch rows = rows_;
    rows.target = Reals(residuals, nullptr);
    return held_out_means(codes.of_row, codes.counts.size(), rows, training_);
  }

  Training training_;
  Batch rows_;  // Without columns.
  Dense residuals_;
  double least_gain_;
  double least_z_;
};

bool is_covariate(const Slot& slot) { return slot.kind <= Kind::date && slot.role != Role::passed; }

RowSample sample_for(const Setup& setup) {
  std::vector<std::size_t> positions = positions_where(setup.input, is_covariate);
  const Training& training = setup.training;
  const std::size_t rows =
      selection_cost(positions.size(), 0, "auto")
          .rows_within(training.sample_memory, training.sample_rows(positions.size(), 0.25, kMostRows));
  return {training, std::move(positions), rows, mix(training.seed, kMostRows)};
}

// One pass gathers a sample of the rows.
class CategoriseLearner final : public Learner {
 public:
  explicit CategoriseLearner(const Setup& setup)
      : setup_(&setup),
        chosen_(chosen_columns(setup,
                               [](const Options&, const Slot& slot) {
                                 return suits_if(slot.role == Role::measure && !slot.is_cross_fitted &&
                                                 (slot.kind == Kind::number || slot.kind == Kind::date));
                               })),
        sample_(sample_for(setup)) {}

  std::unique_ptr<Learner> clone() const override { return std::make_unique<CategoriseLearner>(*this); }
  bool wants_rows() const override { return setup_->training.has_target && !chosen_.empty(); }
  void serialise(Archive& archive) override { sample_.serialise(archive); }
  void update(const Batch& batch) override { sample_.update(batch); }
  void merge(const Learner& later) override { sample_.merge(dynamic_cast<const CategoriseLearner&>(later).sample_); }

  std::unique_ptr<Step> finish(Findings& findings) override {
    std::map<std::size_t, std::vector<Copy>> copies;
    std::vector<NamedRule> rules;
    FinishContext context(*setup_, findings);
    for (Candidate& winner :
         wants_rows() ? winners(sample_.release(setup_->input, setup_->job)) : std::vector<Candidate>()) {
      context.turn_to(setup_->input[winner.position]);
      const auto part = winner.copy.part;
      const bool is_curve = !winner.knots.empty();
      is_curve ? rules.push_back({context.slot().name, make_ramps(winner.knots, context)})
               : copies[winner.position].push_back(
                     {context.make_name(part ? fmt::format("{} code", name_of(*part)) : "code"), part});
      context.note(Topic::categorised, winner.codes.counts.size(),
                   fmt::format("{}, which explains {:.1f}% more of the target on held-out rows",
                               is_curve ? "it also has " + describe_ramps(winner.knots)
                               : part   ? fmt::format("its {} is also a category", name_of(*part))
                                        : "it is also a category",
                               100 * winner.gain),
                   hint("type", name_of(context.slot().kind), context.slot().feature), winner.gain);
    }
    for (auto& [position, own] : copies)
      rules.push_back({setup_->input[position].name, std::make_unique<CategoryCopies>(std::move(own))});
    return std::make_unique<RuleStep>(std::move(rules), setup_->options);
  }

 private:
  std::vector<Candidate> candidates_in(const Batch& rows) const {
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; const std::size_t position : sample_.positions()) {
      const Column& column = rows.columns[i++];
      const Slot& slot = setup_->input[position];
      if (!std::ranges::binary_search(chosen_, position) || setup_->training.typed.contains(slot.feature)) continue;
      const auto add = [&](const Copy& copy) {
        const Reals values = copy.values(column);
        if (std::ranges::none_of(values, [](double value) { return std::floor(value) < value; }))
          candidates.push_back({position, copy, values});
      };
      if (slot.kind == Kind::number) add({});
      for (const DatePart part : kCyclicParts) {
        if (slot.kind == Kind::date && has_part(slot.clock, part)) add({.part = part});
      }
    }
    setup_->job.for_each(candidates.size(),
                         [&](std::size_t i) { candidates[i].codes = codes_of(candidates[i].values); });
    std::erase_if(candidates, [](const Candidate& candidate) {
      const std::size_t values = candidate.codes.counts.size();
      return values < 3 || values * kFewestRowsEach > extent_of(candidate.values).count;
    });
    return candidates;
  }

  // The best goes first, so that a column which only repeats it gains nothing.
  std::vector<Candidate> winners(Batch rows) const {
    std::vector<Candidate> candidates = candidates_in(rows);
    if (candidates.empty()) return {};
    Layout layout;
    for (const std::size_t j : sample_.positions()) layout.push_back(setup_->input[j]);
    Dense residuals = additive_residuals(dataset_of(rows, layout, is_covariate).x,
                                         {rows.target, setup_->training.classes}, setup_->job);
    rows.columns.clear();
    Trial trial(setup_->training, std::move(rows), std::move(residuals), candidates.size());
    setup_->job.for_each(candidates.size(), [&](std::size_t i) {
      Dense left;
      candidates[i].gain = trial.gain(candidates[i], left);
    });
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::gain);
    for (Candidate& candidate : candidates) {
      Dense left;
      if (candidate.gain > 0) candidate.gain = trial.gain(candidate, left);
      if (candidate.gain == 0) continue;
      // A measurement with a curved effect, such as an age, needs no column for each value.
      if (candidate.codes.counts.size() > kFewValues) {
        candidate.knots = knots_of(candidate.values, kRamps);
        if (trial.gain(candidate, left) > candidate.gain / 4) candidate.knots.clear();
      }
      trial.accept(std::move(left));
    }
    std::erase_if(candidates, [](const Candidate& candidate) { return candidate.gain == 0; });
    return candidates;
  }

  const Setup* setup_;
  std::vector<std::size_t> chosen_;
  RowSample sample_;
};

}  // namespace

StepType categorise_step() {
  return {
      .name = "categorise",
      .summary = "Adds a category beside each whole number, month, weekday or hour that predicts better as one.",
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> {
        return std::make_unique<CategoriseLearner>(setup);
      },
      .load = load_rules<CategoryCopies::load>,
      .traits = [](const Options&) { return Traits{.target = TargetUse::optional}; },
  };
}

}  // namespace tamis
