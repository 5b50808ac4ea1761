// A plan lists steps and their options.
#pragma once

#include <string>
#include <vector>

#include "tamis/steps/options.h"

namespace tamis {

struct PlanStep {
  std::string name;
  Values options;
};

using Plan = std::vector<PlanStep>;

// What users can say about the automatic plan without writing their own.
struct PlanChoices {
  std::string outliers = "clip";
  double fence = 3;
  std::string scale = "zscore";
  std::string select = "auto";
};

// A choice that no step accepts is a wrong call.
Plan automatic_plan(const PlanChoices& choices, bool has_target);

}  // namespace tamis
