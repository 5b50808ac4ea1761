#include "tamis/recipe/prepare.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/words.h"
#include "tamis/fit/footprint.h"
#include "tamis/stats/quantiles.h"

namespace tamis {
namespace {

constexpr std::size_t kBytesForSampleCell = 160;  // With its copies, ranks and shadows, and as much again to spare.
constexpr double kBytesForColumn = 16'000;        // In the first passes, however few the rows are.

// The rows that have a target, and that no step dropped.
void find_survivors(HeldRows& held, const Chain& chain, const Batch& training, const Job& job) {
  if (!chain.drops_rows() && !chain.reads_neighbours()) {
    held.training_rows.reserve(training.rows);
    for (std::uint32_t row = 0; row < held.rows.rows; ++row) {
      if (held.rows.target.empty() || !std::isnan(held.rows.target[row])) held.training_rows.push_back(row);
    }
    return;
  }
  MemorySource source(
      {}, training, chain.reads_neighbours() ? training.rows : std::min(chain.batch_rows(), MemorySource::kBatchRows));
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

void add_extras(Prepared& prepared, Source& labelled, Extras extras, const Job& job) {
  if (extras == Extras::none) return;
  const Layout layout = prepared.builder.layout();
  const Training& training = prepared.training;
  const Chain& chain = prepared.recipe->chain;
  // The charts show their sample both as it was read and as it is prepared.
  const double charted_bytes = 12 * prepared.row_bytes + 3 * sizeof(double) * static_cast<double>(chain.widest());
  release_if_short(training);
  job.begin("Sampling rows", kScanProgress);
  prepared.report_sample = sample_for_report(
      labelled, prepared.rows_read, rows_within(training.sample_memory, charted_bytes, prepared.rows_read),
      training.seed, job,
      training.has_target ? std::optional(score_sampler(training, chain, prepared.row_bytes)) : std::nullopt);
  release_if_short(training);
  if (!training.has_target) return;
  prepared.report_sample.training_sample.columns.pop_back();
  prepared.score = score_plan(prepared.plan.steps, layout, prepared.report_sample.training_sample,
                              prepared.builder.key_columns, training, prepared.findings, job);
  release_if_short(training);
}

std::vector<std::string> labelled_names(const TrainingRowBuilder& builder) {
  std::vector<std::string> names = names_of(builder.layout());
  if (builder.target) names.push_back(builder.target->field.name);
  return names;
}

void fit_held(Prepared& prepared, Recipe& recipe, Batch typed, Extras extras, const Job& job) {
  Chain& chain = recipe.chain;
  HeldRows& held = prepared.held;
  held.rows = prepared.builder.label(std::move(typed), job);
  const Batch training = prepared.builder.training_rows(held.rows, job);
  MemorySource batches({}, training, std::max<std::size_t>(4096, batch_rows_for(training.columns.size())));
  fit_steps(chain, prepared.plan.steps, batches, prepared.training, prepared.findings, job);
  check_something_is_left(chain, prepared.findings);
  find_survivors(held, chain, training, job);
  prepared.rows_prepared = held.training_rows.size();
  MemorySource labelled(labelled_names(prepared.builder), held.rows);
  add_extras(prepared, labelled, extras, job);
  if (prepared.builder.target) held.target = held.rows.columns.back();
  const Layout layout = chain.input();
  chain.prune();
  if (!prepared.plan.keeps_names) recipe.make_names_safe();
  keep_columns(held.rows, layout, chain.input());
}

// Rows in a batch, so that it stays small when categories and texts have become many columns.
std::size_t batch_rows_of(const Table& table, const Footprint& footprint) {
  double width = 0;
  for (std::size_t j = 0; j < table.statistics.size(); ++j) {
    const Kind kind = table.schema.fields[j].kind;
    width += kind == Kind::text       ? 300
             : kind == Kind::category ? std::clamp(table.statistics[j].sketch.distinct(), 10.0, 100.0)
                                      : 2;
  }
  return rows_within(kBatchBytes, table.row_bytes() + sizeof(double) * footprint.prepared_columns,
                     std::clamp<std::size_t>(static_cast<std::size_t>(800'000 / width), 256, MemorySource::kBatchRows));
}

void fit_streamed(Prepared& prepared, const std::shared_ptr<Recipe>& recipe, std::unique_ptr<Source> typed,
                  Extras extras, const Job& job, std::size_t memory) {
  StreamedRows& streamed = prepared.streamed.emplace(std::move(typed), recipe);
  const TrainingRowBuilder& builder = prepared.builder;
  MappedSource labelled(*streamed.typed, labelled_names(builder),
                        [&](Batch batch) { return builder.label(std::move(batch), Job(1)); });
  MappedSource training(labelled, {}, [&](Batch batch) { return builder.training_rows(std::move(batch), Job(1)); });
  prepared.training.quantile_capacity = quantile_capacity(memory, builder.features.size());
  StreamExecutor stage(training, streamed.carries, memory, job);
  prepared.rows_prepared =
      fit_steps(recipe->chain, prepared.plan.steps, stage, prepared.training, prepared.findings, job);
  check_something_is_left(recipe->chain, prepared.findings);
  add_extras(prepared, labelled, extras, job);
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
  if (!prepared.plan.keeps_names) pruned->make_names_safe();
  prepared.recipe = pruned;
}

// Samples get what the fitted steps and the held rows leave. Rows that leave too little are let go, and read again.
void share_out(std::size_t memory, const Footprint& footprint, Table& table, Training& training) {
  const std::size_t left = usable(memory) - static_cast<std::size_t>(footprint.lasting);
  const std::size_t held = 3 * bytes_in(table.rows) / 2;
  if (static_cast<double>(held) + footprint.greatest.bytes > static_cast<double>(left)) table.rows.columns.clear();
  training.sample_cells = std::min(kSampleCells, memory / kBytesForSampleCell);
  training.sample_memory = left - (table.is_held() ? held : 0);
  training.text_bytes = footprint.text_bytes;
}

}  // namespace

Prepared prepare(Source& source, Plan plan, Extras extras, const Job& job, std::size_t memory) {
  const TypingOptions typing = typing_for(plan);
  const std::size_t width = source.names().size();
  check_fits(kBytesForColumn * static_cast<double>(width), memory, "preparing " + counted(width, "column"));
  Table table = read_table(source, typing, job, statistics_for(plan, source.names()), memory);
  Admission admission = admit_table(table, plan, job);
  const Footprint footprint = estimate_footprint(table, admission, plan);
  check_fits(footprint.bytes(), memory, footprint.greatest.what, footprint.greatest.remedy);
  if (memory != kAnyMemory) share_out(memory, footprint, table, admission.training);
  const auto recipe = std::make_shared<Recipe>(std::move(admission.recipe));
  Prepared prepared{.plan = std::move(plan),
                    .recipe = recipe,
                    .findings = std::move(table.findings),
                    .gaps = std::move(admission.gaps),
                    .row_bytes = table.row_bytes(),
                    .rows_read = table.rows.rows,
                    .builder = std::move(admission.builder),
                    .training = std::move(admission.training)};
  std::unique_ptr<Source> typed = table.is_held() ? nullptr : batches_of(table, batch_rows_of(table, footprint));
  Batch rows = std::exchange(table, {}).rows;
  typed ? fit_streamed(prepared, recipe, std::move(typed), extras, job, memory)
        : fit_held(prepared, *recipe, std::move(rows), extras, job);
  return prepared;
}

}  // namespace tamis
