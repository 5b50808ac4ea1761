// Gives training rows their cross-fitted target means once the fit is over, on any machine. It needs what a recipe does
// not hold: the rule that puts each row in a fold, and each level's mean without each fold.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/fit/training_rows.h"

namespace tamis {

// The part of a row builder that decides the rows' folds.
struct FoldRule {
  FoldRule() = default;
  // `table_readings` has one for each of the builder's columns.
  FoldRule(const TrainingRowBuilder& whole, std::span<const ColumnReading> table_readings);

  // Whether each row must come with a key, since its cells do not tell it from other rows.
  bool needs_row_keys() const {
    return builder.keys_are_positions && !builder.key_columns.time && !builder.key_columns.group;
  }
  void serialise(Archive& archive) { archive(builder, readings); }

  TrainingRowBuilder builder;
  std::vector<ColumnReading> readings;
};

// Only the same version of Tamis can read it. It is empty if the chain has no target means.
std::string save_cross_fit(const Chain& chain, FoldRule rule);

class CrossFit {
 public:
  // For rows with these names.
  CrossFit(const Recipe& recipe, std::string_view saved, std::span<const std::string> names);

  // A copy that cross-fits the rows that have folds.
  const std::shared_ptr<Recipe>& recipe() const { return recipe_; }
  // Sets the keys and blocks of rows as they were read.
  void assign_folds(Batch& raw) const;

 private:
  std::shared_ptr<Recipe> recipe_;
  FoldRule rule_;
};

// Takes a last column beyond the table's `width` for the rows' keys.
void take_row_keys(Batch& raw, std::size_t width);

}  // namespace tamis
