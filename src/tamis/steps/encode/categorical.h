// A category that stays one, with the levels that it had in training, for models that take categories themselves.
#pragma once

#include "tamis/steps/core/column_learner.h"
#include "tamis/table/levels.h"

namespace tamis {

std::unique_ptr<Rule> make_categorical(const LevelCounts& counts, const Options& options, FinishContext& context);
std::unique_ptr<Rule> load_categorical(const Options& options, JsonReader& entry);

}  // namespace tamis
