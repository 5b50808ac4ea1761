#include "tamis/report/terminal/steps.h"

#include "command.h"
#include "tamis/base/error.h"

namespace tamis::cli {
namespace {

void run(const std::optional<std::string>& name, Session& session) {
  std::span<const StepType> types = step_types();
  try {
    if (name) types = {&step_type(*name), 1};
  } catch (const Error& error) {
    misuse("{}", error.message());
  }
  session.print(session.wants_json() ? steps_json(types) : steps_summary(types, Session::width()));
}

}  // namespace

Command steps_command() {
  const auto name = std::make_shared<std::optional<std::string>>();
  return {
      .name = "steps",
      .summary = "List the steps of a plan, with their options and defaults.",
      .example = "tamis steps fill",
      .groups = {{"", {{"STEP", "", name.get(), "Only this step."}}}},
      .run = [name](Session& session) { run(*name, session); },
  };
}

}  // namespace tamis::cli
