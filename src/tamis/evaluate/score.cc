#include "tamis/evaluate/score.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/fit/splits.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/steps/core/dataset.h"
#include "tamis/steps/core/sample_cost.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 15;
constexpr std::size_t kLargeTable = 10'000;
constexpr std::size_t kMostRows = 30'000;

bool is_prepared_number(const Slot& slot) { return slot.kind == Kind::number && slot.role != Role::passed; }

// One split then serves, since each takes nearly as long as the fit itself.
bool is_large(const Batch& sample) {
  return sample.rows >= kLargeTable || (sample.rows >= 1500 && sample.rows * sample.columns.size() >= 1'000'000);
}

class SplitScorer {
 public:
  SplitScorer(const Batch& rows, const ScoredSplit& split, KeyColumns key_columns, const Training& whole, Job job)
      : job_(std::move(job)) {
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
  }

  // Fits more steps, and moves both sets of rows past them. Returns the layout after them.
  Layout advance(std::span<const PlanStep> steps, const Layout& layout) {
    Chain chain(layout);
    MemorySource source(names_of(layout), train_);
    Findings unused;
    fit_steps(chain, steps, *make_memory_executor(source, job_), training_, unused, job_);
    chain.apply_for_fitting(train_);
    chain.apply(test_);
    training_ = recount(training_, train_);
    return chain.output();
  }

  bool is_usable() const { return train_.rows >= kFewestRows / 2 && test_.rows > 0; }

  // For the forest, and for the linear model.
  std::array<Scores, 2> score(const Layout& layout) const {
    const ModelDataset train = dataset_of(train_, layout, is_prepared_number);
    const ModelDataset test = dataset_of(test_, layout, is_prepared_number);
    const Labels labels{train_.target, training_.classes};
    const TrainingSet set{train.x, labels, training_.seed, train_.keys, training_.sample_memory / 4};
    const std::array<Trainer, 2> baselines = {forest_trainer(ForestPreset::baseline), train_linear_baseline};
    std::array<Scores, 2> scores;
    job_.for_each(2, [&](std::size_t model) {
      const Dense predicted = train.columns.empty() ? Dense(test_.rows, std::max<std::size_t>(1, labels.classes))
                                                    : baselines[model](set, job_)->predict(test.x.matrix, job_);
      for (std::size_t part = 0, first = 0; part < ends_.size(); first = ends_[part++]) {
        const Matrix slice = predicted.view().slice(first, ends_[part] - first);
        const Reals truth = truth_.slice(first, slice.rows);
        const double value =
            labels.classes > 0 ? area_under_curve({truth, labels.classes}, slice) : r_squared(truth, slice.column(0));
        if (std::isfinite(value))
          scores[model].parts.push_back(!train.columns.empty() || labels.classes > 0 ? value : 0);
      }
    });
    return scores;
  }

 private:
  Job job_;
  Training training_;
  Batch train_;
  Batch test_;
  Reals truth_;
  std::vector<std::size_t> ends_;
};

// Steps after the selection are fitted both with it and without.
void add_split(SplitScorer scorer, std::span<const PlanStep> plan, const Layout& layout, Score& score, const Job& job) {
  const auto is_selection = [](const PlanStep& step) { return step.traits().selects; };
  const auto selection = std::ranges::find_if(plan, is_selection);
  const Layout before = scorer.advance({plan.begin(), selection}, layout);
  std::vector<PlanStep> rest(selection, plan.end());
  SplitScorer selecting = scorer;
  const Layout selected = selecting.advance(rest, before);
  job.advance();
  const bool selects = std::erase_if(rest, is_selection) > 0;
  const Layout all = scorer.advance(rest, before);
  const auto with_all = scorer.score(all);
  job.advance();
  const bool is_same = !selects || (rest.empty() && names_of(selected) == names_of(all));
  const auto with_selected = is_same ? with_all : selecting.score(selected);
  job.advance();
  for (std::size_t model = 0; model < score.models.size(); ++model) {
    std::ranges::copy(with_all[model].parts, std::back_inserter(score.models[model].all.parts));
    std::ranges::copy(with_selected[model].parts, std::back_inserter(score.models[model].selected.parts));
  }
}

}  // namespace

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
  const KeyColumns key_columns = state.builder.key_columns;
  if (sample.rows < kFewestRows) return std::nullopt;
  // A quarter of a few groups would be too few of them.
  const auto splits = splits_for_score(sample, key_columns, training, is_large(sample) && !key_columns.group);
  Score score{.metric = training.classes > 0 ? "auc" : "r2",
              .rows = sample.rows,
              .splits = splits.size(),
              .by_time = key_columns.time.has_value(),
              .by_group = key_columns.group.has_value(),
              .models = {{{.model = "forest"}, {.model = "linear"}}}};
  job.begin("Scoring on held-out rows", 3 * score.splits);
  try {
    for (const ScoredSplit& split : splits) {
      const SplitScorer scorer(sample, split, key_columns, training, job.unseen());
      if (scorer.is_usable()) add_split(scorer, state.plan.steps, state.builder.layout(), score, job);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    state.findings.push_back(
        {.topic = Topic::warning,
         .text = compose("there is no score, since the plan fails on a part of the rows: {}", error.message())});
    return std::nullopt;
  }
  const auto has_scores = [](const ModelScores& model) {
    return std::min(model.all.parts.size(), model.selected.parts.size()) >= 2;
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
