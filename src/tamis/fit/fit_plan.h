// Fits a plan, in the same way wherever the rows are.
#pragma once

#include <memory>

#include "tamis/fit/executor.h"
#include "tamis/fit/training_setup.h"
#include "tamis/steps/core/footprint.h"

namespace tamis {

// A raw table: in memory, in a file, or on other machines.
class TrainingTable {
 public:
  TrainingTable() = default;
  TrainingTable(const TrainingTable&) = delete;
  TrainingTable& operator=(const TrainingTable&) = delete;
  virtual ~TrainingTable() = default;

  virtual const std::vector<std::string>& names() const = 0;

  // The first passes, which type the columns and gather their statistics.
  virtual Table read(const TypingOptions& typing, const StatisticsRequest& request, const Job& job) = 0;

  // Makes the executor for the steps' passes. The state outlives both.
  virtual std::unique_ptr<PassExecutor> open(Table table, const Footprint& footprint, FitState& state,
                                             const Job& job) = 0;
};

// Fills in a state that has only its plan.
void fit_plan(TrainingTable& rows, FitState& state, const Job& job);
// Then the recipe forgets what its outputs do not need, and gets its last names.
void finish_recipe(FitState& state);

}  // namespace tamis
