// The encoding "ngram_target": what a ridge regression on a cell's n-grams predicts, beside the column itself.
#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"
#include "tamis/steps/core/rules.h"

namespace tamis {

std::unique_ptr<Learner> learn_ngram_target(const Setup& setup);
std::unique_ptr<Rule> load_ngram_target(const Options& options, JsonReader& entry);

}  // namespace tamis
