#include "tamis/recipe/plan.h"

#include "tamis/base/error.h"
#include "tamis/steps/step.h"

namespace tamis {

Plan automatic_plan(const PlanChoices& choices, bool has_target) {
  Plan plan = {
      {"drop", {}},
      {"outliers", {{"method", choices.outliers}, {"fence", choices.fence}, {"careful", true}}},
      {"dates", {}},
      {"fill", {{"method", "median"}, {"indicator", true}}},
      {"drop", {{"useless", std::vector<std::string>{"constant"}}}},
      {"encode", {{"method", "auto"}, {"min_count", 5.0}, {"drop_binary", true}}},
  };
  if (choices.scale != "none") plan.push_back({"scale", {{"method", choices.scale}}});
  if (choices.select != "none") plan.push_back({"select", {{"method", choices.select}}});
  for (const PlanStep& step : plan) {
    try {
      for (const auto& [name, value] : step.options) check_option(step_type(step.name).options, name, value);
    } catch (const Error& error) {
      misuse("{}: {}", step.name, error.what());
    }
  }
  if (!has_target) std::erase_if(plan, [](const PlanStep& step) { return step.name == "select"; });
  return plan;
}

}  // namespace tamis
