#include "tamis/evaluate/score.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/evaluate/splits.h"
#include "tamis/models/baselines.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/stats/moments.h"
#include "tamis/steps/core/sample_cost.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 15;
constexpr std::size_t kLargeTable = 10'000;
constexpr std::size_t kMostRows = 30'000;
constexpr double kNegligible = 0.005;
constexpr double kWorthSaying = 0.02;

// The numbers among some prepared columns.
Features features_of(const Batch& batch, const Layout& layout) {
  Features features{.x = {.rows = batch.rows}};
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].kind != Kind::number || layout[j].role == Role::passed) continue;
    features.x.columns.push_back(std::get<Reals>(batch.columns[j]).data());
    features.is_indicator.push_back(layout[j].is_sparse());
  }
  return features;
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
    test_.keys = {};
  }

  // Fits more steps, and moves both sets of rows past them. Returns the layout after them.
  Layout advance(std::span<const PlanStep> steps, const Layout& layout) {
    Chain chain(layout);
    MemorySource source(names_of(layout), train_);
    Findings unused;
    fit_steps(chain, steps, source, training_, unused, job_);
    chain.apply_to_training(train_);
    chain.apply(test_);
    training_ = recount(training_, train_);
    return chain.output();
  }

  bool is_usable() const { return train_.rows >= kFewestRows / 2 && test_.rows > 0; }

  // For the forest, and for the linear model.
  std::array<Scores, 2> score(const Layout& layout) const {
    const Features train = features_of(train_, layout);
    const Features test = features_of(test_, layout);
    const Labels labels{train_.target, training_.classes};
    std::array<Scores, 2> scores;
    job_.for_each(2, [&](std::size_t model) {
      Dense predicted(test_.rows, std::max<std::size_t>(1, labels.classes));
      if (train.x.width() > 0) {
        predicted = model == 0
                        ? predict_by_forest(train, labels, test, training_.seed, training_.sample_memory / 4, job_)
                        : predict_by_linear_model(train, labels, train_.keys, test, training_.sample_memory / 4, job_);
      }
      for (std::size_t part = 0, first = 0; part < ends_.size(); first = ends_[part++]) {
        const Matrix slice = predicted.view().slice(first, ends_[part] - first);
        const Reals truth = truth_.slice(first, slice.rows);
        const double value =
            labels.classes > 0 ? area_under_curve({truth, labels.classes}, slice) : r_squared(truth, slice.column(0));
        if (std::isfinite(value)) scores[model].parts.push_back(train.x.width() > 0 || labels.classes > 0 ? value : 0);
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
  const auto selection = std::ranges::find(plan, "select", &PlanStep::name);
  const Layout before = scorer.advance({plan.begin(), selection}, layout);
  std::vector<PlanStep> rest(selection, plan.end());
  SplitScorer selecting = scorer;
  const Layout selected = selecting.advance(rest, before);
  job.advance();
  const bool selects = std::erase_if(rest, [](const PlanStep& step) { return step.name == "select"; }) > 0;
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

double Scores::mean() const { return Moments(parts).mean(); }

double Scores::spread() const {
  const auto count = static_cast<double>(parts.size());
  return count < 2 ? 0 : Moments(parts).deviation() * std::sqrt(count / (count - 1));
}

const ModelScores& Score::best_with_all() const {
  return *std::ranges::max_element(models, {}, [](const ModelScores& scores) { return scores.all.mean(); });
}

const ModelScores& Score::best_with_selected() const {
  return *std::ranges::max_element(models, {}, [](const ModelScores& scores) { return scores.selected.mean(); });
}

// A difference counts if it is over twice its own standard error, the same rows being behind both scores.
Verdict Score::verdict() const {
  const std::vector<double>& all = best_with_all().all.parts;
  Scores gains = best_with_selected().selected;
  gains.parts.resize(std::min(gains.parts.size(), all.size()));
  for (std::size_t i = 0; i < gains.parts.size(); ++i) gains.parts[i] -= all[i];
  const double error = gains.spread() / std::sqrt(static_cast<double>(gains.parts.size()));
  if (std::abs(gains.mean()) <= std::max(kNegligible, 2 * error))
    return std::abs(gains.mean()) > kWorthSaying ? Verdict::unclear : Verdict::no_difference;
  return gains.mean() > 0 ? Verdict::selection_gains : Verdict::selection_loses;
}

// Its models take no more than a selection does.
Sampler score_sampler(const Training& training, const Chain& chain, double row_bytes) {
  SampleCost cost = selection_cost(chain.widest(), training.classes, "auto");
  cost.per_row += 10 * row_bytes;  // It is gathered while the reader holds pages of such rows.
  return {training.counts,
          cost.rows_within(training.sample_memory, training.sample_rows(chain.input().size(), 0.75, kMostRows)),
          mix(training.seed, kMostRows)};
}

std::optional<Score> score_plan(std::span<const PlanStep> plan, const Layout& layout, const Batch& sample,
                                KeyColumns key_columns, const Training& training, Findings& findings, const Job& job) {
  if (sample.rows < kFewestRows) return std::nullopt;
  // A quarter of a few groups would be too few of them.
  const auto splits = splits_for_score(sample, key_columns, training, sample.rows >= kLargeTable && !key_columns.group);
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
      if (scorer.is_usable()) add_split(scorer, plan, layout, score, job);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    findings.push_back(
        {.topic = Topic::warning,
         .text = compose("there is no score, since the plan fails on a part of the rows: {}", error.message())});
    return std::nullopt;
  }
  const auto has_scores = [](const ModelScores& model) {
    return std::min(model.all.parts.size(), model.selected.parts.size()) >= 2;
  };
  if (!std::ranges::all_of(score.models, has_scores)) return std::nullopt;
  if (score.best_with_selected().selected.mean() >= 0.998) {
    findings.push_back(
        {.topic = Topic::warning,
         .text =
             "the score is all but perfect. Check that every kept column would be known at the time of predicting"});
  }
  return score;
}

}  // namespace tamis
