// Encodes each level by the number of training rows that have it.
#pragma once

#include <memory>

#include "tamis/steps/core/column_learner.h"
#include "tamis/table/levels.h"

namespace tamis {

std::unique_ptr<Rule> make_level_counts(const LevelCounts& counts, const Options& options, FinishContext& context);
std::unique_ptr<Rule> load_level_counts(const Options& options, JsonReader& entry);

}  // namespace tamis
