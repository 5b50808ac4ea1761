// The main job: from a raw table to a recipe, the prepared rows, and what was found on the way.
#pragma once

#include <memory>
#include <optional>

#include "tamis/recipe/recipe.h"
#include "tamis/recipe/score.h"

namespace tamis {

// What is found out besides the recipe. The report needs the score, and a sample of the rows.
enum class Extras : std::uint8_t { none, score_and_sample };

struct PreparedState;

struct Prepared {
  Plan plan;
  std::shared_ptr<const Recipe> recipe;
  Findings findings;
  std::optional<Score> score;
  std::size_t rows_read = 0;
  std::size_t rows_prepared = 0;
  std::shared_ptr<const PreparedState> state;  // Private: what `prepared_rows` and the report work from.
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
