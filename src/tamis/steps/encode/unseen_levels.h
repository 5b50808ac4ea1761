// What the encodings share: matching new cells with the training levels, and reporting those that match none.
#pragma once

#include "tamis/infer/level_index.h"
#include "tamis/steps/core/drift.h"
#include "tamis/steps/core/options.h"

namespace tamis {

// From the options of the step "encode".
GapWords gap_words_of(const Options& options);

// The share of new rows whose level training did not have is about that of the levels with one row (Good, 1953).
DriftBaseline usual_unseen(const LevelCounts& counts);

void describe_unseen(const CellCounter& unseen, std::size_t rows, DriftBaseline usual, Findings& findings);

// The methods that Tamis chooses by itself put no e-mail address, phone number or national id in a recipe.
bool may_be_saved(std::string_view level, const Options& options);

}  // namespace tamis
