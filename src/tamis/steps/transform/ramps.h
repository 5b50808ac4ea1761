// Ramps let a linear model bend: beside a number stands a copy for each bin but the first, clipped to that bin.
#pragma once

#include "tamis/steps/core/column_learner.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Quantiles. One that ties with the one before moves to the next distinct value.
std::vector<double> knots_of(std::span<const double> values, std::size_t bins);
// Takes from each column of residuals what the ramps explain beyond a line.
void remove_ramps(std::span<const double> values, std::span<const double> knots, Dense& residuals);
std::string describe_ramps(std::span<const double> knots);

std::unique_ptr<Rule> make_ramps(std::vector<double> knots, FinishContext& context);
std::unique_ptr<Learner> learn_ramps(const Setup& setup);
std::unique_ptr<Rule> load_ramps(JsonReader& entry);

}  // namespace tamis
