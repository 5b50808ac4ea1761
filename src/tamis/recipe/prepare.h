// The main job: from a raw table to a recipe, the prepared rows, and what was found on the way.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/survey.h"
#include "tamis/infer/table.h"
#include "tamis/recipe/recipe.h"
#include "tamis/recipe/score.h"

namespace tamis {

// What is found out besides the recipe.
enum class Extras : std::uint8_t { none, score, score_and_survey };

struct Prepared {
  Plan plan;
  std::shared_ptr<const Recipe> recipe;
  Findings findings;
  std::optional<Score> score;
  std::vector<std::size_t> gaps;  // For each of the recipe's fields.

  Layout layout;  // Before any column was dropped.
  Guides guides;
  Training training;
  Batch sample;   // The training rows that were scored.
  Survey survey;  // Of the layout's columns, and then the target.

  // Every row of the table: the columns that the recipe needs, and the target as it was read.
  Batch rows;
  Column target;
  std::vector<std::uint32_t> training_rows;  // Those that have a target, and that no step dropped.
  std::optional<Batch> finished;             // Those rows after the last step, if one reads neighbours.
};

Prepared prepare(Source& source, const Plan& plan, Extras extras, const Job& job);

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
