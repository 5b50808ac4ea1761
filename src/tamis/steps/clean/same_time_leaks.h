// In a forecast, finds the numbers that are measured along with the target, such as the day's visitors beside the day's
// sales. They tell of a row what its past does not, and nobody will know them when the forecast is made.
#pragma once

#include <memory>

#include "tamis/steps/core/learner.h"

namespace tamis {

// Its step drops those columns. Their lags stay. It warns of those that may as well be plans.
std::unique_ptr<Learner> learn_same_time_leaks(const Setup& setup);

}  // namespace tamis
