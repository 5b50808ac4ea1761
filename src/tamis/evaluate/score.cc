#include "tamis/evaluate/score.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/fit/splits.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/stats/moments.h"
#include "tamis/steps/core/dataset.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/steps/core/sample_cost.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 15;
constexpr std::size_t kLargeTable = 10'000;
constexpr std::size_t kMostRows = 30'000;

constexpr std::size_t kManyGroups = 1000;

// A rare class was sampled more densely, so its rows count for less.
Reals weights_in_table(const Batch& sample, const Training& whole) {
  const std::vector<std::size_t> sampled = recount(whole, sample).counts;
  return Reals::generate(sample.rows, [&](std::size_t row) {
    const std::size_t k = whole.classes > 0 ? static_cast<std::size_t>(sample.target[row]) : 0;
    return (sample.weights.empty() ? 1 : sample.weights[row]) * static_cast<double>(whole.counts[k]) /
           static_cast<double>(sampled[k]);
  });
}

std::size_t positive_class(const Training& training) {
  return training.classes == 2 && 3 * training.counts[0] < training.rows() ? 0 : 1;
}

// One split then serves, since each takes nearly as long as the fit itself.
bool is_large(const Batch& sample) {
  return sample.rows >= kLargeTable || (sample.rows >= 1500 && sample.rows * sample.columns.size() >= 1'000'000);
}

class SplitScorer {
 public:
  SplitScorer(const Batch& rows, const ScoredSplit& split, KeyColumns key_columns, const Training& whole, Job job)
      : job_(std::move(job)), positive_(positive_class(whole)) {
    train_ = take(rows, split.training, job_);
    train_.blocks = blocks_of(train_, key_columns);
    training_ = recount(whole, train_);
    training_.sample_memory -= training_.sample_memory / 4;  // For these rows themselves.
    std::vector<std::uint32_t> held_out;
    for (const std::vector<std::uint32_t>& part : split.held_out) {
      held_out.insert(held_out.end(), part.begin(), part.end());
      ends_.push_back(held_out.size());
    }
    test_ = take(rows, held_out, job_);
    truth_ = std::exchange(test_.target, {});
    weights_ = std::get<Reals>(take(weights_in_table(rows, whole), held_out));
  }

  // Fits more steps, and moves both sets of rows past them. Returns the layout after them.
  Layout advance(std::span<const PlanStep> steps, const Layout& layout) {
    Chain chain(layout);
    MemorySource source(names_of(layout), train_);
    Findings findings;
    fit_steps(chain, steps, *make_memory_executor(source, job_), training_, findings, job_);
    for (const Finding& finding : findings) {
      if (finding.topic == Topic::constructed) constructed_.insert(finding.column);
    }
    chain.apply_for_fitting(train_, 0, nullptr, &job_);
    chain.apply(test_, RowMode::new_rows, &job_);
    training_ = recount(training_, train_);
    return chain.output();
  }

  // Of a column that is taken for the forecast, with the mean for its gaps.
  Scores score_as_it_is(std::size_t j) const {
    std::vector<double> predicted(test_.rows);
    fill_gaps(std::get<Reals>(test_.columns[j]), Moments(train_.target).mean(), predicted.data());
    ModelScores scores;
    add_parts(as_matrix(predicted), true, scores);
    return scores.selected;
  }

  bool is_usable() const { return train_.rows >= kFewestRows / 2 && test_.rows > 0; }

  bool has_constructed() const { return !constructed_.empty(); }

  // For the boosted and the linear model, as `selected`.
  std::array<ModelScores, 2> score(const Layout& layout, bool takes_constructed = true) const {
    // Levels must have the same codes on both sides.
    const ModelDataset data =
        dataset_of(concatenate({columns_of(train_), columns_of(test_)}, job_), layout, [&](const Slot& slot) {
          return slot.is_modelled() && (takes_constructed || !constructed_.contains(slot.feature));
        });
    const Labels labels{train_.target, training_.classes};
    TrainingSet set{data.x,
                    labels,
                    training_.seed,
                    train_.blocks.empty() ? train_.keys : train_.blocks,
                    training_.sample_memory / 4,
                    train_.weights};
    set.x.matrix = data.x.matrix.slice(0, train_.rows);
    const std::array<Trainer, 2> baselines = {train_boosted_baseline, train_linear_baseline};
    std::array<ModelScores, 2> scores;
    job_.for_each(2, [&](std::size_t model) {
      const Dense predicted = data.columns.empty() ? Dense(test_.rows, std::max<std::size_t>(1, labels.classes))
                                                   : baselines[model](set, job_)->predict(
                                                         data.x.matrix.slice(train_.rows, test_.rows), job_);
      add_parts(predicted.view(), !data.columns.empty(), scores[model]);
    });
    return scores;
  }

 private:
  static Batch columns_of(const Batch& rows) { return {.rows = rows.rows, .columns = rows.columns}; }

  void add_parts(const Matrix& predicted, bool has_model, ModelScores& scores) const {
    for (std::size_t part = 0, first = 0; part < ends_.size(); first = ends_[part++])
      add_part(predicted.slice(first, ends_[part] - first), first, has_model, scores);
  }

  void add_part(const Matrix& predicted, std::size_t first, bool has_model, ModelScores& scores) const {
    const Reals truth = truth_.slice(first, predicted.rows);
    const Reals weights = weights_.slice(first, predicted.rows);
    if (training_.classes == 0) {
      if (const double value = r_squared(truth, predicted.column(0), weights); std::isfinite(value))
        scores.selected.parts.push_back(has_model ? value : 0);
    } else if (const Separation found = separation_of({truth, training_.classes}, predicted, weights, positive_);
               std::isfinite(found.auc)) {
      scores.selected.parts.push_back(found.auc);
      scores.pr_auc.parts.push_back(found.pr_auc);
      scores.ks.parts.push_back(found.ks);
    }
  }

  Job job_;
  std::size_t positive_;
  Training training_;
  Batch train_;
  Batch test_;
  Reals truth_;
  Reals weights_;
  std::vector<std::size_t> ends_;
  NameSet constructed_;
};

Layout layout_after(const Chain& chain, std::size_t steps) {
  Chain start(chain.input());
  for (const FittedStep& fitted : std::span(chain.steps()).first(steps)) start.append(FittedStep::load(fitted.save()));
  return start.output();
}

// The lag or window of a target of numbers that has the least squared error.
std::optional<std::size_t> naive_forecast(const Batch& sample, const Layout& layout, const Training& training) {
  std::optional<std::size_t> best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t j = 0; j < layout.size() && training.classes == 0; ++j) {
    if (layout[j].role != Role::past || !layout[j].all_sources().contains(training.target_name)) continue;
    const auto& values = std::get<Reals>(sample.columns[j]);
    const Moments errors(
        Reals::generate(sample.rows, [&](std::size_t row) { return values[row] - sample.target[row]; }));
    if (const double size = std::hypot(errors.mean(), errors.deviation());
        2 * errors.count() > sample.rows && size < least)
      std::tie(best, least) = std::pair(j, size);
  }
  return best;
}

// Steps after the selection are fitted both with it and without.
void add_split(SplitScorer scorer, std::span<const PlanStep> plan, const Layout& layout, Score& score,
               bool side_by_side, const Job& job) {
  const auto is_selection = [](const PlanStep& step) { return step.traits().selects; };
  const auto selection = std::ranges::find_if(plan, is_selection);
  const Layout before = scorer.advance({plan.begin(), selection}, layout);
  std::vector<PlanStep> rest(selection, plan.end());
  SplitScorer selecting = scorer;
  const Layout selected = selecting.advance(rest, before);
  job.advance();
  const bool selects = std::erase_if(rest, is_selection) > 0;
  const Layout all = scorer.advance(rest, before);
  const bool is_same = !selects || (rest.empty() && names_of(selected) == names_of(all));
  std::array<std::array<ModelScores, 2>, 3> found;
  // Side by side, they take thrice the memory.
  (side_by_side ? job : job.sized_for(0)).for_each(found.size(), [&](std::size_t i) {
    if (i == 0) found[i] = scorer.score(all);
    if (i == 1 && !is_same) found[i] = selecting.score(selected);
    if (i == 2 && scorer.has_constructed()) found[i] = scorer.score(all, false);
    if (i < 2) job.advance();
  });
  for (std::size_t model = 0; model < score.models.size(); ++model) {
    ModelScores& own = score.models[model];
    std::ranges::copy(found[scorer.has_constructed() ? 2 : 0][model].selected.parts,
                      std::back_inserter(own.unconstructed.parts));
    std::ranges::copy(found[0][model].selected.parts, std::back_inserter(own.all.parts));
    for (const auto member : {&ModelScores::selected, &ModelScores::pr_auc, &ModelScores::ks})
      std::ranges::copy((found[is_same ? 0 : 1][model].*member).parts, std::back_inserter((own.*member).parts));
  }
}

}  // namespace

std::size_t steps_before_score(const Plan& plan) {
  const auto adds_past = [](const PlanStep& step) { return step.traits().adds_past; };
  return static_cast<std::size_t>(plan.steps.rend() - std::find_if(plan.steps.rbegin(), plan.steps.rend(), adds_past));
}

// Its models take no more than a selection does.
Sampler score_sampler(const FitState& state) {
  const Training& training = state.training;
  SampleCost cost = selection_cost(state.widest, training.classes, "auto");
  cost.per_row += 10 * state.row_bytes;  // It is gathered while the reader holds pages of such rows.
  return {
      training.counts,
      cost.rows_within(training.sample_memory, training.sample_rows(state.builder.features.size(), 0.75, kMostRows)),
      mix(training.seed, kMostRows)};
}

std::optional<Score> score_plan(FitState& state, const Batch& sample, const Job& job) {
  const Training& training = state.training;
  const std::size_t fitted = steps_before_score(state.plan);
  Layout layout = state.builder.layout();
  KeyColumns key_columns = state.builder.key_columns;
  if (fitted > 0) {
    const Layout input = std::exchange(layout, layout_after(state.recipe->chain, fitted));
    const auto positions = positions_in(layout);
    for (std::optional<std::size_t>* key : {&key_columns.time, &key_columns.group}) {
      if (*key && !positions.contains(input[**key].name)) return std::nullopt;
      if (*key) *key = positions.at(input[**key].name);
    }
  }
  if (sample.rows < kFewestRows) return std::nullopt;
  // A quarter of a few groups would be too few of them.
  const bool has_few_groups = key_columns.group && !key_columns.time &&
                              std::set(sample.blocks.begin(), sample.blocks.end()).size() < kManyGroups;
  const auto splits = splits_for_score(sample, key_columns, training, is_large(sample) && !has_few_groups);
  Score score{.metric = training.classes > 0 ? "auc" : "r2",
              .rows = sample.rows,
              .splits = splits.size(),
              .by_time = key_columns.time.has_value(),
              .by_group = key_columns.group.has_value(),
              .models = {{{.model = "boosted"}, {.model = "linear"}}},
              .is_weighted = !sample.weights.empty(),
              .positive = positive_class(training)};
  const std::optional<std::size_t> naive = naive_forecast(sample, layout, training);
  if (naive) score.naive_column = layout[*naive].name;
  job.begin("Scoring on held-out rows", 3 * score.splits);
  try {
    for (const ScoredSplit& split : splits) {
      const SplitScorer scorer(sample, split, key_columns, training, job.unseen());
      if (!scorer.is_usable()) continue;
      if (naive) append_all(score.naive.parts, scorer.score_as_it_is(*naive).parts);
      add_split(scorer, std::span(state.plan.steps).subspan(fitted), layout, score,
                training.sample_memory > 8 * kLeastMemory, job);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    state.findings.push_back(
        {.topic = Topic::warning,
         .text = compose("there is no score, since the plan fails on a part of the rows: {}", error.message())});
    return std::nullopt;
  }
  if (std::ranges::count(state.findings, Topic::constructed, &Finding::topic) == 0) {
    for (ModelScores& model : score.models) model.unconstructed = {};
  }
  // Some periods may have only one class.
  const auto has_scores = [&](const ModelScores& model) {
    return std::min(model.all.parts.size(), model.selected.parts.size()) >= (score.by_time ? 1U : 2U);
  };
  if (!std::ranges::all_of(score.models, has_scores)) return std::nullopt;
  if (score.best_with_selected().selected.mean() >= 0.998) {
    state.findings.push_back(
        {.topic = Topic::warning,
         .text =
             "the score is all but perfect. Check that every kept column would be known at the time of predicting"});
  }
  return score;
}

}  // namespace tamis
