// Each step's declaration, which its own file defines.
#pragma once

#include "tamis/steps/core/step.h"

namespace tamis {

StepType bin_step();
StepType dates_step();
StepType drop_step();
StepType encode_step();
StepType fill_step();
StepType leaks_step();
StepType merge_step();
StepType outliers_step();
StepType scale_step();
StepType select_step();
StepType text_step();

}  // namespace tamis
