// Defines what recipe/prepare.h declares, since that takes fitting and scoring.
#include "tamis/recipe/prepare.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/evaluate/score.h"
#include "tamis/fit/fit_steps.h"

namespace tamis {
namespace {

Batch sample_of(Source& rows, const FitState& fit, const Job& job) {
  const Sampler sampler = score_sampler(fit);
  std::vector<Batch> parts;
  scan(
      rows, job, [&](const Batch& batch) { return extract(batch, sampler.choose(batch)); },
      [&](Batch part) { parts.push_back(std::move(part)); });
  return concatenate(std::move(parts), job);
}

std::optional<Score> sample_and_score(PreparedState& state, const Job& job) {
  FitState& fit = state.fit;
  const Training& training = fit.training;
  // The charts show their sample both as it was read and as it is prepared.
  const double charted_bytes = 12 * fit.row_bytes + 3 * sizeof(double) * static_cast<double>(fit.widest);
  release_if_short(training);
  job.begin("Sampling rows", kScanProgress);
  state.report_sample = sample_for_report(
      state.table.labelled_rows(), fit.rows_read, rows_within(training.sample_memory, charted_bytes, fit.rows_read),
      training.seed, job, training.has_target ? std::optional(score_sampler(fit)) : std::nullopt);
  release_if_short(training);
  if (!training.has_target) return std::nullopt;
  Batch& sample = state.report_sample.training_sample;
  sample.columns.pop_back();
  const std::size_t fitted = steps_before_score(fit.plan);
  std::optional<Score> score = score_plan(
      fit, fitted == 0 ? sample : sample_of(*state.table.rows_after(fit.recipe->chain, fitted, job), fit, job), job);
  release_if_short(training);
  return score;
}

}  // namespace

Prepared prepare(Source& source, Plan plan, Extras extras, const Job& job, std::size_t memory) {
  const auto state = std::make_shared<PreparedState>(source, memory);
  FitState& fit = state->fit;
  fit.plan = std::move(plan);
  fit_plan(state->table, fit, job);
  std::optional<Score> score = extras == Extras::none ? std::nullopt : sample_and_score(*state, job);
  finish_recipe(fit);
  state->table.finish(fit, job);
  return {std::move(fit.plan), fit.recipe, std::move(fit.findings), std::move(score), fit.rows_read,
          fit.rows_prepared,   state};
}

std::unique_ptr<Source> prepared_rows(const Prepared& prepared, Shape shape) {
  return prepared.state->table.prepared_rows(prepared.state->fit, shape == Shape::all_rows);
}

}  // namespace tamis
