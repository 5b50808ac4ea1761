// The steps and their options, for people and for programs.
#pragma once

#include <span>
#include <string>

#include "tamis/steps/core/step_type.h"

namespace tamis {

std::string steps_summary(std::span<const StepType> types, std::size_t width);
std::string steps_json(std::span<const StepType> types);

}  // namespace tamis
