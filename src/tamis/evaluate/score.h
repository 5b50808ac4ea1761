// Finds a plan's score. recipe/score.h says what that is.
#pragma once

#include <optional>

#include "tamis/fit/training_setup.h"
#include "tamis/models/validation/sample.h"
#include "tamis/recipe/score.h"

namespace tamis {

// Chooses the training rows that the score is found on.
Sampler score_sampler(const FitState& state);
// How many steps the sample must be past: lags are taken from the whole table, and not found again in each split.
std::size_t steps_before_score(const Plan& plan);

// `sample` has the layout of the state's builder. Empty if the rows are too few to give a score, or the plan cannot be
// fitted on a part of them, which is noted.
std::optional<Score> score_plan(FitState& state, const Batch& sample, const Job& job);

}  // namespace tamis
