// What a table's statistics and a plan settle before the first step.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tamis/fit/training_rows.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// A plan on its way to a recipe.
struct FitState {
  Plan plan;
  std::shared_ptr<Recipe> recipe = std::make_shared<Recipe>();
  // The same, unless pruning takes row filters that the training rows still need.
  std::shared_ptr<const Recipe> training_recipe;
  Findings findings;
  TrainingRowBuilder builder;
  Training training;
  std::vector<std::size_t> gaps;  // For each of the recipe's fields.
  double row_bytes = 0;           // See `Table::row_bytes`.
  std::size_t widest = 0;         // Of the chain, before it was pruned.
  std::size_t rows_read = 0;
  std::size_t rows_prepared = 0;
};

TypingOptions typing_for(const Plan& plan);

// What a plan needs to know of a table with these names. A name that the table lacks is an error.
StatisticsRequest statistics_for(const Plan& plan, const std::vector<std::string>& names);

// Refines the table's kinds and blanks its sentinels, as the plan asks, and takes its findings. The recipe gets an
// empty chain, and an automatic plan learns of a time of day.
void set_up_training(Table& table, FitState& state, const Job& job);

}  // namespace tamis
