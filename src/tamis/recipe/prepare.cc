#include "tamis/recipe/prepare.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/words.h"
#include "tamis/stats/quantiles.h"

namespace tamis {
namespace {

constexpr std::size_t kBytesForSampleCell = 160;  // With its copies, ranks and shadows, and as much again to spare.

// The rows that have a target, and that no step dropped.
void find_survivors(HeldRows& held, const Chain& chain, const Batch& training, const Job& job) {
  if (!chain.drops_rows() && !chain.reads_neighbours()) {
    held.training_rows.reserve(training.rows);
    for (std::uint32_t row = 0; row < held.rows.rows; ++row) {
      if (held.rows.target.empty() || !std::isnan(held.rows.target[row])) held.training_rows.push_back(row);
    }
    return;
  }
  MemorySource source({}, training, chain.reads_neighbours() ? training.rows : MemorySource::kBatchRows);
  std::uint32_t row = 0;
  const auto apply = [&](Batch batch) {
    chain.apply_to_training(batch);
    return batch;
  };
  scan(source, job, apply, [&](Batch batch) {
    find_rows(held.rows, batch, row, held.training_rows);
    if (chain.reads_neighbours()) held.finished = std::move(batch);
  });
}

void add_extras(Prepared& prepared, Source& admitted, Extras extras, const Job& job) {
  if (extras == Extras::none) return;
  const Layout layout = prepared.intake.layout();
  const Training& training = prepared.training;
  job.begin("Sampling rows", kScanProgress);
  prepared.survey =
      survey_rows(admitted, prepared.rows_read, training.seed, job,
                  training.has_target ? std::optional(score_sampler(training, layout.size())) : std::nullopt);
  if (!training.has_target) return;
  prepared.survey.training_sample.columns.pop_back();
  prepared.score = score_plan(prepared.plan.steps, layout, prepared.survey.training_sample, prepared.intake.guides,
                              training, prepared.findings, job);
}

std::vector<std::string> admitted_names(const Intake& intake) {
  std::vector<std::string> names = names_of(intake.layout());
  if (intake.target) names.push_back(intake.target->field.name);
  return names;
}

void fit_held(Prepared& prepared, Chain& chain, Batch typed, Extras extras, const Job& job) {
  HeldRows& held = prepared.held;
  held.rows = prepared.intake.admit(std::move(typed), job);
  const Batch training = prepared.intake.training_rows(held.rows, job);
  MemorySource batches({}, training, std::max<std::size_t>(4096, batch_rows_for(training.columns.size())));
  fit_steps(chain, prepared.plan.steps, batches, prepared.training, prepared.findings, job);
  check_something_is_left(chain, prepared.findings);
  find_survivors(held, chain, training, job);
  prepared.rows_prepared = held.training_rows.size();
  MemorySource admitted(admitted_names(prepared.intake), held.rows);
  add_extras(prepared, admitted, extras, job);
  if (prepared.intake.target) held.target = held.rows.columns.back();
  const Layout layout = chain.input();
  chain.prune();
  keep_columns(held.rows, layout, chain.input());
}

// Rows in a batch, so that it stays small when categories and texts have become many columns.
std::size_t batch_rows_of(const Table& table) {
  double width = 0;
  for (std::size_t j = 0; j < table.census.size(); ++j) {
    const Kind kind = table.schema.fields[j].kind;
    width += kind == Kind::text       ? 300
             : kind == Kind::category ? std::clamp(table.census[j].sketch.distinct(), 10.0, 100.0)
                                      : 2;
  }
  return std::clamp<std::size_t>(static_cast<std::size_t>(800'000 / width), 256, MemorySource::kBatchRows);
}

void fit_streamed(Prepared& prepared, const std::shared_ptr<Recipe>& recipe, const Table& table, Extras extras,
                  const Job& job, std::size_t memory) {
  StreamedRows& streamed = prepared.streamed.emplace(batches_of(table, batch_rows_of(table)), recipe);
  const Intake& intake = prepared.intake;
  MappedSource admitted(*streamed.typed, admitted_names(intake),
                        [&](Batch batch) { return intake.admit(std::move(batch), Job(1)); });
  MappedSource training(admitted, {}, [&](Batch batch) { return intake.training_rows(std::move(batch), Job(1)); });
  prepared.training.quantile_capacity = quantile_capacity(memory, intake.features.size());
  StreamStage stage(training, streamed.stitches, memory, job);
  prepared.rows_prepared =
      fit_steps(recipe->chain, prepared.plan.steps, stage, prepared.training, prepared.findings, job);
  check_something_is_left(recipe->chain, prepared.findings);
  release_memory();
  add_extras(prepared, admitted, extras, job);
  prepared.findings.push_back(
      {.topic = Topic::note,
       .text =
           fmt::format("the table does not fit in {} MB, so it was read in passes. The steps learned from every row; "
                       "selection, the score and the charts saw samples",
                       grouped(memory >> 20U))});
  // Pruning would lose the rules that drop rows, which the prepared table still needs.
  const auto pruned =
      recipe->chain.drops_rows() ? std::make_shared<Recipe>(Recipe::from_json(recipe->to_json())) : recipe;
  pruned->chain.prune();
  prepared.recipe = pruned;
}

}  // namespace

Prepared prepare(Source& source, Plan plan, Extras extras, const Job& job, std::size_t memory) {
  const TypingOptions typing = parse_typing(plan.settings.typing, plan.settings.time);
  Table table = read_table(source, typing, job, census_for(plan, source.names()), memory);
  Admission admission = admit_table(table, plan, job);
  const auto recipe = std::make_shared<Recipe>(std::move(admission.recipe));
  Prepared prepared{.plan = std::move(plan),
                    .recipe = recipe,
                    .findings = std::move(table.findings),
                    .gaps = std::move(admission.gaps),
                    .rows_read = table.rows.rows,
                    .intake = std::move(admission.intake),
                    .training = std::move(admission.training)};
  prepared.training.sample_cells = std::min(kSampleCells, memory / kBytesForSampleCell);
  if (table.is_held()) {
    fit_held(prepared, recipe->chain, std::exchange(table, {}).rows, extras, job);
  } else {
    fit_streamed(prepared, recipe, table, extras, job, memory);
  }
  return prepared;
}

}  // namespace tamis
