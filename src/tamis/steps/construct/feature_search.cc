#include "tamis/steps/construct/feature_search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "tamis/expr/evaluator.h"
#include "tamis/models/linear.h"
#include "tamis/select/linear_screen.h"
#include "tamis/select/tree_screen.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/construct/candidates.h"

namespace tamis {
namespace {

using Form = FeatureCandidate::Form;

constexpr std::size_t kFewestRows = 100;
constexpr std::size_t kMostMade = 48;
constexpr std::size_t kMostInRound = 20;
constexpr std::size_t kMostForTrees = 8;
constexpr int kRounds = 3;
constexpr std::size_t kPairedNumbers = 14;
constexpr std::size_t kPairedKeys = 10;
constexpr std::size_t kShortlist = 120;  // Of the products in a round.
constexpr double kLeastGain = 0.0005;    // As a share of the target's variance.
constexpr double kRidge = 3;
constexpr double kTail = 0.002;           // The share of a ratio or a product that is clipped at each end.
constexpr std::size_t kManyClasses = 10;  // Beyond these, a few of them say too little of the rest.
constexpr std::size_t kMostClasses = 3;   // That are each searched against the rest.

// A candidate on the sample's rows.
struct Trial {
  FeatureCandidate candidate;
  Reals values;
  double low = 0;
  double high = 0;
};

// The sample with what has been made so far.
class Workspace {
 public:
  Workspace(const FeatureSearch& search, const Layout& layout, NameSet taken, Batch rows, const Training& training,
            Job job)
      : search_(&search),
        training_(&training),
        scope_(layout, training),
        taken_(std::move(taken)),
        rows_(std::move(rows)),
        job_(std::move(job)) {}

  const Batch& rows() const { return rows_; }
  const std::vector<MadeFeature>& made() const { return made_; }

  // Those that are struck, made already or constant are left out.
  std::vector<Trial> evaluate(FeatureCandidates candidates) {
    std::erase_if(candidates, [&](FeatureCandidate& own) {
      own.name = safe_name(own.name);
      std::ranges::replace(own.name, ' ', '_');
      return search_->struck.contains(own.name) || taken_.contains(own.name) || scope_.has(own.name) ||
             (own.form == Form::mean && training_->classes > 2) ||
             !std::ranges::all_of(own.means, [&](const Operand* mean) { return offer(*mean); });
    });
    std::vector<Trial> trials(candidates.size());
    job_.for_each(trials.size(), [&](std::size_t i) { trials[i] = trial_of(std::move(candidates[i])); });
    std::erase_if(trials, [](const Trial& trial) { return !(trial.low < trial.high); });
    return trials;
  }

  // Returns false if a like candidate has taken its name.
  bool keep(const Trial& trial, double gain) {
    const FeatureCandidate& own = trial.candidate;
    if (scope_.has(own.name)) return false;
    for (const Operand* mean : own.means) {
      if (std::ranges::count(made_, mean->name, &MadeFeature::name) == 0)
        made_.push_back({.name = mean->name, .formula = mean->key, .is_mean = true, .is_hidden = true});
    }
    made_.push_back({own.name, own.formula, own.form == Form::mean, false, trial.low, trial.high, gain});
    add(own.name, trial.values);
    return true;
  }

  void pin(const std::string& text) {
    const Formula formula(text);
    if (taken_.contains(formula.name())) fail("there is a column {} already", in_quotes(formula.name()));
    scope_.check_is_new(formula.name());
    const auto [expression, inputs] = scope_.bind(formula);
    const ExprType type = expression->type;
    for (const MadeFeature& made : made_) {
      if (type == ExprType::text && std::ranges::count(inputs, made.name) > 0)
        fail("{} gives levels, so it cannot use the made column {}", in_quotes(text), in_quotes(made.name));
    }
    if (type == ExprType::time) fail("{} must give numbers or text", in_quotes(text));
    if (type == ExprType::text && training_->classes > 2)
      fail("{} gives levels, whose mean needs a target of numbers or of two classes", in_quotes(text));
    const Trial trial = trial_of({formula.name(), std::string(formula.body()),
                                  type == ExprType::text ? Form::mean
                                  : inputs.size() > 1    ? Form::value
                                                         : Form::curve});
    keep(trial, 0);
  }

 private:
  void add(const std::string& name, const Reals& values) {
    scope_.add(name, ExprType::number);
    rows_.columns.emplace_back(values);
  }

  // Lets formulas name the means of one category.
  bool offer(const Operand& mean) {
    if (offered_.contains(mean.name)) return true;
    if (training_->classes > 2 || scope_.has(mean.name) || taken_.contains(mean.name)) return false;
    add(*offered_.insert(mean.name).first, mean.values);
    return true;
  }

  Column cells_of(const std::string& formula) const {
    const Expr expression = scope_.bind(Formula("x = " + formula)).expression;
    return Evaluator({&expression, 1})(rows_.columns, rows_.rows)[0];
  }

  Trial trial_of(FeatureCandidate own) const {
    if (own.form == Form::mean && own.codes.empty()) {
      Codes codes = codes_of(cells_of(own.formula));
      std::tie(own.codes, own.levels) = std::pair(std::move(codes.of_row), codes.counts.size());
    }
    const Reals values = own.form == Form::mean
                             ? held_out_means(std::exchange(own.codes, {}), own.levels, rows_, *training_)
                             : to_reals(cells_of(own.formula));
    const Extent extent = extent_of(values);
    if (extent.count == 0) return {std::move(own), values};
    if (own.form != Form::value) return {std::move(own), values, extent.min, extent.max};
    // A few far rows must not decide a slope.
    const std::vector<double> ends = quantiles_of(values, {kTail, 1 - kTail});
    if (ends[0] == ends[1]) return {std::move(own), values, extent.min, extent.max};
    Reals clipped(values.size());
    clip(values, ends[0], ends[1], clipped.writable());
    return {std::move(own), clipped, ends[0], ends[1]};
  }

  const FeatureSearch* search_;
  const Training* training_;
  FormulaScope scope_;
  NameSet taken_;
  NameSet offered_;
  Batch rows_;
  std::vector<MadeFeature> made_;
  Job job_;
};

Reals z_scores(const Reals& values) {
  Reals standard(values.size());
  to_z_scores(values, Moments(values), {standard.writable(), standard.size()});
  return standard;
}

Matrix matrix_of(std::span<const Reals> columns, std::size_t rows) {
  Matrix matrix{.rows = rows};
  for (const Reals& column : columns) matrix.columns.push_back(column.data());
  return matrix;
}

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

// The rounds for one target, which is numbers, or 0 and 1.
class Rounds {
 public:
  Rounds(Workspace& workspace, Operands operands, Batch labelled, const Training& training, std::size_t most, Job job)
      : workspace_(&workspace),
        operands_(std::move(operands)),
        rows_(std::move(labelled)),
        training_(&training),
        most_(workspace.made().size() + most),
        job_(std::move(job)) {}

  void add_known(const Reals& values) { operands_.base.push_back(z_scores(values)); }

  void run(bool serves_linear) {
    if (operands_.base.empty()) return;
    refit();
    const std::vector<double> plain = linear_predictions();
    const std::size_t plain_width = operands_.base.size();
    // Later rows lie beyond the dates that a curve was fitted on.
    const auto may_bend = [&](const Operand& x) { return !x.counts_days || !training_->blocks_are_periods; };
    FeatureCandidates curves;
    for (const Operand& x : first_of(operands_.numbers, 40)) {
      if (may_bend(x) && !x.is_part) add_curves(x, curves);
    }
    std::vector<Trial> pairs = workspace_->evaluate(pairs_of_columns());
    if (!serves_linear) {
      std::vector<Trial> all = workspace_->evaluate(std::move(curves));
      all.insert(all.end(), pairs.begin(), pairs.end());
      screen_for_trees(pairs, plain, plain_width, !best_for_linear(all, 0, 1).empty());
      return;
    }
    screen(workspace_->evaluate(std::move(curves)), 0);
    std::vector<const Operand*> factors;
    for (const auto& [list, count] :
         {std::pair(&operands_.numbers, 24U), std::pair(&operands_.means, 8U), std::pair(&operands_.indicators, 30U)}) {
      for (const Operand& x : first_of(*list, count)) {
        if (may_bend(x)) factors.push_back(&x);
      }
    }
    std::size_t used = 0;
    for (int round = 0; round < kRounds; ++round) {
      FeatureCandidates candidates;
      const std::size_t old = round == 0 ? 0 : factors.size();
      for (; used < winners_.size(); ++used) {
        const auto& [x, candidate] = winners_[used];
        if (candidate.takes_curves) add_curves(x, candidates);
        if (candidate.takes_curves || candidate.form != Form::value) factors.push_back(&x);
      }
      const std::size_t passed_over = add_interactions(factors, old, candidates);
      std::vector<Trial> trials = workspace_->evaluate(std::move(candidates));
      if (round == 0) trials.insert(trials.end(), pairs.begin(), pairs.end());
      screen(trials, passed_over);
      if (round == 0) screen_for_trees(pairs, plain, plain_width, !winners_.empty());
    }
  }

 private:
  bool has_classes() const { return training_->classes > 0; }
  std::span<const std::uint64_t> clusters() const { return rows_.blocks.empty() ? rows_.keys : rows_.blocks; }
  std::size_t room() const { return most_ - std::min(most_, workspace_->made().size()); }

  // For classes, the screen gets the weighted least squares that logistic regression ends with.
  void refit() {
    is_stale_ = false;
    const Matrix base = matrix_of(operands_.base, rows_.rows);
    if (!has_classes()) {
      target_ = operands_.target;
      model_.emplace(base, target_, std::span<const double>(), kRidge, job_).cluster_by(clusters());
      return;
    }
    logistic_.coefficients.values().resize(base.width());
    logistic_.coefficients = Dense(base.width(), std::move(logistic_.coefficients.values()));
    logistic_ = fit_logistic(
        base, {rows_.target, 2},
        {.penalty = kRidge, .tolerance = 1e-4, .start = logistic_.intercepts.empty() ? nullptr : &logistic_}, job_);
    target_ = decision_values(logistic_, base, job_).values();
    std::vector<double> weights(rows_.rows);
    for (std::size_t row = 0; row < rows_.rows; ++row) {
      const double share = 1 / (1 + std::exp(-target_[row]));
      weights[row] = std::max(1e-3, share * (1 - share));
      target_[row] += (rows_.target[row] - share) / weights[row];
    }
    model_.emplace(base, target_, weights, kRidge, job_).cluster_by(clusters());
  }

  std::vector<double> linear_predictions() const {
    std::vector<double> predicted(rows_.rows);
    for (std::size_t row = 0; row < rows_.rows; ++row) {
      predicted[row] = target_[row] - model_->errors()[row] / model_->scales()[row];
      if (has_classes()) predicted[row] = 1 / (1 + std::exp(-predicted[row]));
    }
    return predicted;
  }

  FeatureCandidates pairs_of_columns() const {
    FeatureCandidates candidates;
    std::vector<Operand> measures = operands_.numbers;
    std::erase_if(measures, [](const Operand& x) { return x.counts_days || x.is_part; });
    const std::span numbers = first_of(measures, kPairedNumbers);
    const std::span keys = first_of(operands_.keys, kPairedKeys);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      for (const Operand& other : numbers.subspan(i + 1)) {
        const std::size_t first = candidates.size();
        add_arithmetic(numbers[i], other, candidates);
        for (FeatureCandidate& own : std::span(candidates).subspan(first))
          own.is_likely = numbers[i].is_relevant && other.is_relevant;
      }
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
      for (const Key& other : keys.subspan(i + 1)) add_pair_of_keys(keys[i], other, candidates);
    }
    add_differences_of_dates(operands_.numbers, candidates);
    add_places(operands_.numbers, candidates);
    return candidates;
  }

  // The likeliest products of a factor from `first` on with an earlier one. Returns how many it passed over.
  std::size_t add_interactions(std::span<const Operand* const> factors, std::size_t first,
                               FeatureCandidates& candidates) {
    if (first == factors.size()) return 0;
    if (is_stale_) refit();
    std::vector<Reals> standard;
    for (const Operand* x : factors) standard.push_back(z_scores(x->values));
    const Dense effects = model_->product_effects(matrix_of(standard, rows_.rows),
                                                  matrix_of(std::span(standard).subspan(first), rows_.rows));
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    std::vector<double> strengths;
    for (std::size_t j = first; j < factors.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        if (factors[i]->feature == factors[j]->feature && (factors[i]->is_indicator || factors[j]->is_indicator))
          continue;
        pairs.emplace_back(i, j);
        strengths.push_back(effects(i, j - first));
      }
    }
    const std::vector<std::size_t> order = best_first(strengths);
    const std::span shortlist = first_of(order, kShortlist);
    for (const std::size_t place : shortlist)
      candidates.push_back(interaction(*factors[pairs[place].first], *factors[pairs[place].second]));
    return order.size() - shortlist.size();
  }

  void keep(const Trial& trial, double gain) {
    if (!workspace_->keep(trial, gain)) return;
    const std::string& name = trial.candidate.name;
    winners_.emplace_back(Operand::of(name, sql_name(name), name, trial.values, operands_.target), trial.candidate);
    add_known(trial.values);
  }

  std::vector<LinearScreen::Effect> best_for_linear(const std::vector<Trial>& trials, std::size_t passed_over,
                                                    std::size_t most) {
    if (trials.empty() || most == 0) return {};
    if (is_stale_) refit();
    LinearScreen::Rules rules{trials.size() + passed_over, has_classes() ? 2 * kLeastGain : kLeastGain, most};
    Dense cells(rows_.rows, trials.size());
    for (std::size_t j = 0; j < trials.size(); ++j) {
      std::ranges::copy(trials[j].values, cells.column(j).begin());
      rules.must_rise.push_back(trials[j].candidate.form == Form::mean);
    }
    return model_->add_best(std::move(cells), rules);
  }

  void screen(const std::vector<Trial>& trials, std::size_t passed_over) {
    // For classes, a gain in deviance counts as a share of that of a model without columns.
    const double share = Moments(rows_.target).mean();
    const double whole = has_classes() ? -2 * (share * std::log(share) + (1 - share) * std::log(1 - share)) : 1;
    for (const LinearScreen::Effect& effect : best_for_linear(trials, passed_over, std::min(room(), kMostInRound))) {
      keep(trials[effect.candidate], effect.gain / whole);
      is_stale_ = has_classes();
    }
  }

  void screen_for_trees(std::vector<Trial> trials, std::span<const double> linear, std::size_t width,
                        bool is_nonlinear) {
    std::erase_if(trials, [](const Trial& trial) { return !trial.candidate.is_likely; });
    // Its own test takes rows for independent, which those of a group or a period are not.
    if (trials.empty() || room() == 0 || (!is_nonlinear && !rows_.blocks.empty())) return;
    const Matrix base = matrix_of(std::span(operands_.base).first(width), rows_.rows);
    TreeScreen trees(
        {.x = {.matrix = base},
         .labels = {has_classes() ? std::span<const double>(rows_.target) : operands_.target, has_classes() ? 2U : 0U},
         .seed = training_->seed,
         .keys = clusters()},
        job_);
    for (const std::vector<Operand>* list : {&operands_.numbers, &operands_.means}) {
      for (const Operand& x : first_of(*list, kPairedNumbers)) trees.allow_for(x.values);
    }
    std::vector<Reals> columns;
    columns.reserve(trials.size());
    for (const Trial& trial : trials) columns.push_back(trial.values);
    if (!is_nonlinear && !trees.finds_more_than(linear, columns)) return;
    for (const auto& winner : trees.add_best(columns, kLeastGain, std::min(room(), kMostForTrees))) {
      keep(trials[winner.candidate], winner.gain);
      is_stale_ = true;
    }
  }

  Workspace* workspace_;
  Operands operands_;
  Batch rows_;  // Without columns.
  const Training* training_;
  std::size_t most_;
  Job job_;
  std::deque<std::pair<Operand, FeatureCandidate>> winners_;
  LinearModel logistic_;
  std::vector<double> target_;  // Of the least squares.
  std::optional<LinearScreen> model_;
  bool is_stale_ = false;
};

// The target itself, or 0 and 1 for each of the commonest of many classes.
std::vector<Reals> targets_of(const Batch& rows, std::size_t classes) {
  if (classes <= 2) return {rows.target};
  if (classes > kManyClasses) return {};
  std::vector<double> counts(classes);
  for (const double label : rows.target) ++counts[static_cast<std::size_t>(label)];
  const std::vector<std::size_t> commonest = best_first(counts);
  std::vector<Reals> targets;
  for (const std::size_t k : first_of(commonest, kMostClasses))
    targets.push_back(Reals::generate(
        rows.rows, [&](std::size_t row) { return rows.target[row] == static_cast<double>(k) ? 1.0 : 0.0; }));
  return targets;
}

}  // namespace

std::string MadeFeature::text() const { return sql_name(name) + " = " + formula; }

std::vector<MadeFeature> search_features(const FeatureSearch& search, const Layout& layout, const NameSet& taken,
                                         Batch rows, const Training& training, const Job& job) {
  Workspace workspace(search, layout, taken, rows, training, job);
  for (const std::string& text : search.pinned) workspace.pin(text);
  const std::vector<Reals> targets = targets_of(rows, training.classes);
  for (const Reals& target : targets) {
    const Moments moments(target);
    const double rarer = std::min(moments.mean(), 1 - moments.mean()) * static_cast<double>(rows.rows);
    if (rows.rows < kFewestRows || moments.deviation() == 0 || (training.classes > 0 && rarer < kFewestRows / 5.0))
      continue;
    rows.target = target;
    const std::size_t most = std::min(kMostMade, rows.rows / 30) / targets.size();
    Rounds rounds(workspace, Operands(layout, search.is_usable, rows, training, job),
                  {.rows = rows.rows, .target = target, .keys = rows.keys, .blocks = rows.blocks}, training, most, job);
    for (const Column& made : std::span(workspace.rows().columns).subspan(layout.size()))
      rounds.add_known(std::get<Reals>(made));
    rounds.run(search.serves_linear);
  }
  return workspace.made();
}

}  // namespace tamis
