// A 0/1 column for each common item of cells that are lists, or for each common run of characters.
#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"
#include "tamis/steps/core/rules.h"

namespace tamis {

bool encodes_tokens(const Options& options);
std::unique_ptr<Learner> learn_token_indicators(const Setup& setup);
std::unique_ptr<Rule> load_token_indicators(const Options& options, JsonReader& entry);

}  // namespace tamis
