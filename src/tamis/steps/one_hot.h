#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "tamis/steps/rules.h"
#include "tamis/table/levels.h"

namespace tamis {

// The levels that get a column of their own, in sorted order: the most frequent of those with enough rows.
std::vector<std::string> common_levels(const LevelCounts& counts, const Options& options);

// A 0/1 column for each common level, and one for the rest, which also takes unseen levels.
std::unique_ptr<Rule> make_one_hot(const LevelCounts& counts, const Options& options, Finishing& finishing);

std::unique_ptr<Rule> load_one_hot(JsonReader& entry);

}  // namespace tamis
