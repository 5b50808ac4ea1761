#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "tamis/stats/level_tally.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/table/levels.h"

namespace tamis {

// The levels that get a column of their own, in sorted order: the most frequent of those with enough rows.
std::vector<std::string> common_levels(const LevelCounts& counts, const Options& options);

// A 0/1 column for each common level, and one for the rest, which may also take unseen levels.
std::unique_ptr<Rule> make_one_hot(const LevelTally& tally, const Options& options, FinishContext& context);

std::unique_ptr<Rule> load_one_hot(const Options& options, JsonReader& entry);

// "12 levels", or "over 200,000 levels".
std::string count_of_levels(std::size_t count);

}  // namespace tamis
