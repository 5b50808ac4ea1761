// The scalings that are no straight line: Yeo and Johnson's power, and quantile levels.
#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"
#include "tamis/steps/core/rules.h"

namespace tamis {

bool scales_by_curve(const Options& options);
std::unique_ptr<Learner> learn_curves(const Setup& setup);
std::unique_ptr<Rule> load_curve(const Options& options, JsonReader& entry);

}  // namespace tamis
