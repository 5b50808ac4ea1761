// The table of steps. Each one's own file defines it.
#pragma once

#include <array>

#include "tamis/steps/core/step_type.h"

namespace tamis {

StepType aggregate_step();
StepType bin_step();
StepType categorise_step();
StepType construct_step();
StepType dates_step();
StepType derive_step();
StepType drift_step();
StepType drop_step();
StepType encode_step();
StepType extract_step();
StepType extremes_step();
StepType fill_step();
StepType leaks_step();
StepType merge_step();
StepType outliers_step();
StepType scale_step();
StepType select_step();
StepType text_step();
StepType window_step();

// In the order that help lists them.
inline constexpr std::array kStepTypes = {derive_step,    window_step,   extract_step,    drop_step,     leaks_step,
                                          drift_step,     extremes_step, categorise_step, outliers_step, dates_step,
                                          construct_step, fill_step,     aggregate_step,  bin_step,      encode_step,
                                          text_step,      scale_step,    merge_step,      select_step};

}  // namespace tamis
