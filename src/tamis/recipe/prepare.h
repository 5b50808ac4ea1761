// The main job: from a raw table to a recipe, the prepared rows, and what was found on the way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/evaluate/report_sample.h"
#include "tamis/evaluate/score.h"
#include "tamis/fit/training_rows.h"

namespace tamis {

// What is found out besides the recipe.
enum class Extras : std::uint8_t { none, score_and_survey };

// Of a table that was held in memory.
struct HeldRows {
  // Every row: the columns that the recipe needs, and the target as it was read.
  Batch rows;
  Column target;
  std::vector<std::uint32_t> training_rows;  // Those that have a target, and that no step dropped.
  std::optional<Batch> finished;             // Those rows after the last step, if one reads neighbours.
};

// Of one that was not.
struct StreamedRows {
  std::shared_ptr<Source> typed;
  std::shared_ptr<const Recipe> recipe;  // Its chain still has the rules that drop rows.
  WindowCarries carries;
};

struct Prepared {
  Plan plan;
  std::shared_ptr<const Recipe> recipe;
  Findings findings;
  std::optional<Score> score;
  std::vector<std::size_t> gaps;  // For each of the recipe's fields.
  double row_bytes = 0;           // See `Table::row_bytes`.
  std::size_t rows_read = 0;
  std::size_t rows_prepared = 0;
  TrainingRowBuilder builder;
  Training training;
  ReportSample report_sample;  // Of the admitted rows.
  HeldRows held;
  std::optional<StreamedRows> streamed;
};

// If the table does not fit `memory`, the source must outlive the result.
Prepared prepare(Source& source, Plan plan, Extras extras, const Job& job, std::size_t memory = kAnyMemory);

enum class Shape : std::uint8_t {
  training_rows_and_target,
  all_rows,  // Without the target. The table must have been held.
};

// The training table, prepared. It differs from applying the recipe to it only in that target means are cross-fitted.
std::unique_ptr<Source> prepared_rows(const Prepared& prepared, Shape shape);

}  // namespace tamis
