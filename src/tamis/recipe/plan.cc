#include "tamis/recipe/plan.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/core/step.h"

namespace tamis {
namespace {

using Names = std::vector<std::string>;

// Neighbours leave the ends, and new rows may have gaps anywhere, so a value for every column comes last.
void add_imputation(Plan& plan, const std::string& method) {
  constexpr auto kMethods = std::to_array<std::string_view>(
      {"mean", "median", "mode", "constant", "previous", "next", "nearest", "linear", "drop", "none"});
  const bool is_value = choose(hint("fill"), method, kMethods) < 4;
  const auto filling = [](const std::string& how) {
    return PlanStep{"fill", {{"method", how}, {"indicator", true}, {"kinds", Names{"number"}}}};
  };
  if (method == "drop") {
    plan.steps.push_back({"drop", {{"method", "gappy_rows"}, {"kinds", Names{"number", "category", "date"}}}});
  } else if (!is_value && method != "none") {
    Values& options = plan.steps.emplace_back(filling(method)).options;
    if (plan.settings.time) options["time"] = *plan.settings.time;
    if (plan.settings.group) options["group"] = *plan.settings.group;
  }
  plan.steps.push_back({"dates"});
  if (method != "none") plan.steps.push_back(filling(is_value ? method : "median"));
}

}  // namespace

Plan automatic_plan(Settings settings, const PlanChoices& choices) {
  Plan plan{.settings = std::move(settings), .is_automatic = true};
  const bool has_target = plan.settings.target.has_value();
  std::vector<PlanStep>& steps = plan.steps;
  steps.push_back({"drop", {{"method", "useless"}}});
  if (has_target) steps.push_back({"leaks"});
  steps.push_back(
      {"outliers",
       {{"method", choices.outliers.value_or("clip")}, {"fence", choices.fence.value_or(3)}, {"careful", true}}});
  // The time and the group must reach the imputation as they are.
  Names key_columns;
  for (const auto& key_column : {plan.settings.time, plan.settings.group}) {
    if (key_column) key_columns.push_back(*key_column);
  }
  for (PlanStep& step : steps) {
    if (!key_columns.empty()) step.options["except"] = key_columns;
  }
  add_imputation(plan, choices.fill.value_or(plan.settings.time ? "previous" : "median"));
  steps.push_back(
      {"drop",
       {{"method", "useless"}, {"sorts", key_columns.empty() ? Names{"constant"} : Names{"constant", "identifier"}}}});
  // A group's name says nothing of other groups. With a time, the same groups come again.
  if (const Settings& own = plan.settings; own.group && !own.time && !NameIndex(own.typing.pass).find(*own.group))
    steps.push_back({"drop", {{"columns", Names{*own.group}}}});
  steps.push_back({"encode", {{"method", "auto"}, {"min_count", 5.0}, {"drop", "binary"}}});
  if (choices.scale != "none") steps.push_back({"scale", {{"method", choices.scale.value_or("zscore")}}});
  steps.push_back({"text", choices.words.empty() ? Values() : Values{{"protect", choices.words}}});
  if (choices.select != "none") {
    Values& options = steps.emplace_back("select", Values{{"method", choices.select.value_or("auto")}}).options;
    if (choices.count) options["count"] = *choices.count;
    if (choices.threshold) options["threshold"] = *choices.threshold;
    if (choices.model) options["model"] = *choices.model;
  }
  for (const PlanStep& step : steps) {
    try {
      step_type(step.name).checked(step.options);
    } catch (const Error& error) {
      misuse("{}: {}", step.name, error.message());
    }
  }
  if (!has_target && choices.select.value_or("auto") == "auto")
    std::erase_if(steps, [](const PlanStep& step) { return step.name == "select"; });
  return plan;
}

void add_time_of_day(Plan& plan, const std::string& column) {
  for (PlanStep& step : plan.steps) {
    if (step.options.contains("except")) std::get<Names>(step.options["except"]).push_back(column);
    if (step.options.contains("time")) step.options["time_of_day"] = column;
  }
}

Plan amended(Plan plan, const Settings& settings, const PlanChoices& choices) {
  if (choices.outliers || choices.fence || choices.fill || choices.scale || choices.select || choices.count ||
      !choices.words.empty())
    misuse("a plan has its own steps. Edit them, and leave out {}, {}, {}, {}, {}, {} and {}", hint("outliers"),
           hint("fence"), hint("fill"), hint("scale"), hint("select"), hint("count"), hint("words"));
  const auto replace = [](auto& own, const auto& given) { own = given ? given : own; };
  const auto extend = [](Names& own, const Names& given) {
    for (const std::string& name : given) {
      if (std::ranges::count(own, name) == 0) own.push_back(name);
    }
  };
  Settings& own = plan.settings;
  for (const auto member : {&Settings::target, &Settings::task, &Settings::time, &Settings::group})
    replace(own.*member, settings.*member);
  for (const auto member : {&TypingWords::decimal, &TypingWords::date_order, &TypingWords::first_year})
    replace(own.typing.*member, settings.typing.*member);
  for (const auto member :
       {&TypingWords::missing, &TypingWords::types, &TypingWords::drop, &TypingWords::pass, &TypingWords::date_formats})
    extend(own.typing.*member, settings.typing.*member);
  replace(own.seed, settings.seed);
  extend(own.keep, settings.keep);
  replace(own.typing.all, settings.typing.all);
  own.keep_codes |= settings.keep_codes;
  own.typing.as_text |= settings.typing.as_text;
  return plan;
}

}  // namespace tamis
