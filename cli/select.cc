#include <fmt/ranges.h>

#include "labelled_input.h"
#include "tamis/report/report.h"
#include "tamis/select/methods.h"

namespace tamis::cli {
namespace {

struct Flags {
  LabelledInput table;
  PlanChoices choices;
};

void run(const Flags& flags, Session& session) {
  if (flags.choices.select == "none") misuse("--method cannot be none");
  PlanChoices choices = flags.choices;
  choices.construct = "none";
  const Plan plan = automatic_plan(flags.table.settings(choices.select != "correlation"), choices);
  const Input& input = flags.table.input;
  const auto source = input.blame([&] { return input.open(session); });
  const Report report = make_report(
      input.blame([&] { return prepare(*source, plan, Extras::score_and_sample, session.job(), session.memory()); }),
      input.name());
  session.print(session.wants_json() ? selection_json(report) : selection_summary(report, Session::width()));
}

}  // namespace

Command select_command() {
  const auto flags = std::make_shared<Flags>();
  Input& input = flags->table.input;
  PlanChoices& choices = flags->choices;
  return {
      .name = "select",
      .summary = "Choose the columns that matter, and score the choice on rows that had no part in it.",
      .example = "tamis select houses.csv --target price --method forward --count 5",
      .groups =
          flags->table.groups("SELECTING",
                              {
                                  {"-m,--method", "METHOD", &choices.select,
                                   fmt::format("{}. Default: auto.", fmt::join(selection_methods(), ", "))},
                                  flag_for(find_setting(choices, "count"), "-n"),
                                  flag_for(find_setting(choices, "threshold")),
                                  flag_for(find_setting(choices, "model")),
                                  input.flag("time", {}, "Search and score on later rows than were learned from."),
                                  input.flag("group", {}, "Keep each group's rows on one side."),
                                  input.flag("keep", {}, "Select this column too."),
                              }),
      .streams = true,
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
