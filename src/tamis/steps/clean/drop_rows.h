#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"

namespace tamis {

// Drops each training row with more than the share `max_gaps` of gaps in the chosen columns.
std::unique_ptr<Learner> learn_gappy_rows(const Setup& setup);
// Recipes do not save the columns' positions, which come back with what a step holds for training rows.
std::unique_ptr<Step> make_gappy_rows(const Options& options, std::vector<std::size_t> positions);

// Drops each training row that equals an earlier one, in the chosen columns and the target. Its state takes 16 bytes a
// row, and none of it is saved.
std::unique_ptr<Learner> learn_duplicate_rows(const Setup& setup);

}  // namespace tamis
