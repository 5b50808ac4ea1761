// Imputes a number from the row's other numbers, by a linear model in which their own gaps stand at their means.
#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"

namespace tamis {

std::unique_ptr<Learner> learn_regression_imputer(const Setup& setup);
std::unique_ptr<Step> load_regression_imputer(JsonReader& entry);

}  // namespace tamis
