#pragma once

#include <memory>

#include "tamis/steps/core/column_learner.h"
#include "tamis/table/levels.h"

namespace tamis {

// Each level's place, from 0, in the option `order` or else in sorted order. A blank cell is a gap. A training level
// that `order` lacks is an error, unless it spells a gap.
std::unique_ptr<Rule> make_ordinal(const LevelCounts& counts, const Options& options, FinishContext& context);

std::unique_ptr<Rule> load_ordinal(const Options& options, JsonReader& entry);

}  // namespace tamis
