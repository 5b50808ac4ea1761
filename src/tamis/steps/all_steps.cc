#include "tamis/steps/all_steps.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/core/choice.h"

namespace tamis {

const std::vector<StepType>& step_types() {
  static const std::vector<StepType> types = [] {
    std::vector<StepType> all;
    for (const auto declare : kStepTypes)
      std::ranges::move(choice_options(), std::back_inserter(all.emplace_back(declare()).options));
    return all;
  }();
  return types;
}

const StepType& step_type(std::string_view name) {
  const auto found = std::ranges::find(step_types(), name, &StepType::name);
  if (found != step_types().end()) return *found;
  std::vector<std::string> names;
  for (const StepType& type : step_types()) names.push_back(type.name);
  fail("there is no step {}.{}", in_quotes(name), suggestion(name, names, "The steps are"));
}

}  // namespace tamis
