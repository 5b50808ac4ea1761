// The main job: from a raw table to a recipe, the prepared rows, and what was found on the way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/table.h"
#include "tamis/recipe/recipe.h"
#include "tamis/recipe/score.h"

namespace tamis {

enum class Scoring : std::uint8_t { held_out, none };

struct Prepared {
  Plan plan;
  std::shared_ptr<const Recipe> recipe;
  Findings findings;
  std::optional<Score> score;
  std::vector<std::size_t> gaps;  // For each of the recipe's fields.

  // Every row of the table: the columns that the recipe needs, and the target as it was read.
  Batch rows;
  Column target;
  std::vector<std::uint32_t> training_rows;  // Those that have a target, and that no step dropped.
  std::optional<Batch> finished;             // Those rows after the last step, if one reads neighbours.
};

Prepared prepare(Source& source, const Plan& plan, Scoring scoring, const Job& job);

// The training table, prepared. It differs from applying the recipe to it only in that target means are cross-fitted.
class PreparedSource final : public Source {
 public:
  enum class Shape : std::uint8_t {
    training_rows_and_target,
    all_rows,  // Without the target.
  };

  PreparedSource(const Prepared& prepared, Shape shape);

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { fetched_ = 0; }
  Piece next() override;
  double share_fetched() const override { return static_cast<double>(fetched_) / static_cast<double>(rows()); }
  std::size_t rows() const { return all_rows_ ? prepared_->rows.rows : prepared_->training_rows.size(); }

 private:
  const Prepared* prepared_;
  bool all_rows_;
  std::vector<std::string> names_;
  std::optional<Batch> finished_;
  std::size_t fetched_ = 0;
};

}  // namespace tamis
