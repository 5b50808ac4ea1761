#include "tamis/steps/step.h"

#include <algorithm>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/types.h"

namespace tamis {

std::vector<std::string> names_of(const Layout& layout) {
  std::vector<std::string> names;
  names.reserve(layout.size());
  for (const Slot& slot : layout) names.push_back(slot.name);
  return names;
}

std::size_t Training::rows() const { return std::accumulate(counts.begin(), counts.end(), std::size_t{0}); }

const std::vector<StepType>& step_types() {
  static const std::vector<StepType> types = {
      drop_step(), outliers_step(), dates_step(), fill_step(), encode_step(), scale_step(), select_step(),
  };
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
