#include "tamis/fit/local_table.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/quantiles.h"

namespace tamis {
namespace {

constexpr std::size_t kBytesForSampleCell = 160;  // With its copies, ranks and shadows, and as much again to spare.
constexpr double kBytesForColumn = 16'000;        // In the first passes, however few the rows are.

std::vector<std::string> labelled_names(const TrainingRowBuilder& builder) {
  std::vector<std::string> names = names_of(builder.layout());
  if (builder.target) names.push_back(builder.target->field.name);
  return names;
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
  return rows_within(kBatchBytes, table.row_bytes() + sizeof(double) * footprint.columns(),
                     std::clamp<std::size_t>(static_cast<std::size_t>(800'000 / width), 256, MemorySource::kBatchRows));
}

// A batch that is small beside a column's list of names would get a list of its own, in every pass.
std::size_t held_batch_rows(const Batch& rows) {
  std::size_t least = 4096;
  for (const Column& column : rows.columns) {
    if (const auto* levels = std::get_if<Levels>(&column); levels != nullptr && levels->names.size() < rows.rows / 4)
      least = std::max(least, rows_within(2 * kBatchBytes, sizeof(double) * static_cast<double>(rows.columns.size()),
                                          levels->names.size() / 16));
  }
  return std::max(least, batch_rows_for(rows.columns.size()));
}

// Samples get what the fitted steps and the held rows leave. Rows that leave too little are let go, and read again.
void share_out(std::size_t memory, const Footprint& footprint, Table& table, Training& training) {
  const std::size_t left = usable(memory) - static_cast<std::size_t>(footprint.lasting);
  const std::size_t held = 3 * bytes_in(table.rows) / 2;
  if (static_cast<double>(held) + footprint.greatest.bytes > static_cast<double>(left)) table.rows.columns.clear();
  training.sample_cells = std::min(kSampleCells, memory / kBytesForSampleCell);
  training.sample_memory = left - (table.is_held() ? held : 0);
  training.text_bytes = footprint.text_bytes;
  if (training.text_bytes > 0) training.words = std::make_shared<WordCache>(training.sample_memory / 16);
}

}  // namespace

Table LocalTable::read(const TypingOptions& typing, const StatisticsRequest& request, const Job& job) {
  const std::size_t width = names().size();
  check_fits(kBytesForColumn * static_cast<double>(width), memory_, "preparing " + counted(width, "column"));
  StatisticsRequest own = request;
  own.spills = true;
  return read_table(*source_, typing, job, own, memory_);
}

std::unique_ptr<PassExecutor> LocalTable::open(Table table, const Footprint& footprint, FitState& state,
                                               const Job& job) {
  check_fits(footprint.bytes(), memory_, footprint.greatest.what, footprint.greatest.remedy);
  if (memory_ != kAnyMemory) share_out(memory_, footprint, table, state.training);
  const TrainingRowBuilder& builder = state.builder;
  if (table.is_held()) {
    state.training.rows_are_held = true;
    const Batch& rows = held_.emplace(builder.with_labels(std::exchange(table, {}).rows, job)).rows;
    labelled_ = std::make_unique<MemorySource>(labelled_names(builder), rows,
                                               std::max(MemorySource::kBatchRows, held_batch_rows(rows)));
    auto training = std::make_unique<MemorySource>(std::vector<std::string>(), builder.training_rows(rows, job),
                                                   held_batch_rows(rows));
    std::unique_ptr<PassExecutor> executor = make_memory_executor(*training, job);
    training_ = std::move(training);
    return executor;
  }
  spill_ = table.spill;
  typed_ = batches_of(table, batch_rows_of(table, footprint));
  labelled_ = std::make_unique<MappedSource>(*typed_, labelled_names(builder), [&builder](Batch batch) {
    return builder.with_labels(std::move(batch), Job(1));
  });
  training_ = std::make_unique<MappedSource>(*labelled_, std::vector<std::string>(), [&builder](Batch batch) {
    return builder.training_rows(std::move(batch), Job(1));
  });
  state.training.quantile_capacity = quantile_capacity(memory_, builder.features.size());
  return make_stream_executor(*training_, carries_, memory_, job);
}

std::unique_ptr<Source> LocalTable::rows_after(const Chain& chain, std::size_t steps, const Job& job) {
  if (!held_)
    return std::make_unique<MappedSource>(*training_, std::vector<std::string>(), [this, &chain, steps](Batch batch) {
      chain.apply_for_fitting(batch, 0, &carries_, nullptr, steps);
      return batch;
    });
  Batch whole = gather(*training_, job);
  chain.apply_for_fitting(whole, 0, nullptr, &job, steps);
  return std::make_unique<MemorySource>(std::vector<std::string>(), std::move(whole));
}

void LocalTable::finish(FitState& state, const Job& job) {
  training_.reset();
  labelled_.reset();
  if (held_) {
    held_->find_training_rows(state, job);
    held_->keep_needed_columns(state);
    return;
  }
  state.findings.push_back(
      {.topic = Topic::note,
       .text = fmt::format("the table does not fit in {} MB, so it was read in passes. The steps learned from every "
                           "row; selection, the score and the charts saw samples",
                           grouped(memory_ >> 20U))});
}

std::unique_ptr<Source> LocalTable::prepared_rows(const FitState& state, bool all_rows) const {
  const Recipe& recipe = *state.recipe;
  std::vector<std::string> outputs = names_of(recipe.chain.output());
  if (!all_rows) std::ranges::copy(state.builder.last_names(), std::back_inserter(outputs));
  if (held_) return held_->prepared(state, std::move(outputs), all_rows);
  if (spill_) spill_->expect_last_pass();
  const auto prepare = [this, &builder = state.builder, &chain = state.training_recipe->chain,
                        layout = state.builder.layout()](Batch typed) {
    const Batch labelled = builder.with_labels(std::move(typed), Job(1));
    Batch batch = builder.training_rows(labelled, Job(1));
    keep_columns(batch, layout, chain.input());
    chain.apply_for_fitting(batch, 0, &carries_);
    batch = tamis::labelled_rows(std::move(batch), Job(1));
    densify(batch.columns);
    spell_identifiers(batch, chain.output());
    std::uint32_t row = 0;
    std::vector<std::uint32_t> rows;
    find_rows(labelled, batch, row, rows);
    if (builder.weight_position) batch.columns.emplace_back(batch.weights);
    if (builder.target) batch.columns.push_back(take(labelled.columns.back(), rows));
    return batch;
  };
  return std::make_unique<MappedSource>(*typed_, std::move(outputs), prepare);
}

}  // namespace tamis
