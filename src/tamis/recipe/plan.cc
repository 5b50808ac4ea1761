#include "tamis/recipe/plan.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/formula/formula.h"
#include "tamis/infer/names.h"
#include "tamis/recipe/settings.h"
#include "tamis/steps/core/step_type.h"

namespace tamis {
namespace {

using Names = std::vector<std::string>;

// Neighbours leave the ends, and new rows may have gaps anywhere, so a value for every column comes last.
void add_imputation(Plan& plan, const std::string& method, bool is_careful, std::span<const PlanStep> before_values) {
  const std::vector<std::string> methods = fill_choices();
  choose(hint("fill"), method, std::vector<std::string_view>(methods.begin(), methods.end()));
  const auto filling = [](const std::string& how) {
    return PlanStep{"fill", {{"method", how}, {"indicator", true}, {"kinds", Names{"number"}}}};
  };
  const bool imputes = method != "drop" && method != "none";
  const bool is_value = imputes && !filling(method).traits().needs_order;
  if (method == "drop") {
    plan.steps.push_back({"drop", {{"method", "gappy_rows"}, {"kinds", Names{"number", "category", "date"}}}});
  } else if (imputes && !is_value) {
    Values& options = plan.steps.emplace_back(filling(method)).options;
    if (is_careful) options["careful"] = true;
    if (plan.settings.time) options["time"] = *plan.settings.time;
    if (plan.settings.group) options["group"] = *plan.settings.group;
  }
  plan.steps.push_back({"dates"});
  plan.steps.insert(plan.steps.end(), before_values.begin(), before_values.end());
  if (method != "none") plan.steps.push_back(filling(is_value ? method : "median"));
}

// A column that is to be dropped goes only after the formulas that read it.
void add_formulas(Plan& plan, const Names& texts) {
  plan.steps.push_back({"derive", {{"formulas", texts}}});
  const std::vector<Formula> formulas(texts.begin(), texts.end());
  Names read;
  std::erase_if(plan.settings.typing.drop, [&](const std::string& name) {
    const bool is_read =
        std::ranges::any_of(formulas, [&](const Formula& own) { return own.name() == name || own.mentions(name); });
    if (is_read) read.push_back(name);
    return is_read;
  });
  if (!read.empty()) plan.steps.push_back({"drop", {{"columns", read}}});
}

void add_windows(Plan& plan, double horizon) {
  const Settings& settings = plan.settings;
  if (!settings.time || !settings.target)
    misuse("{} needs {}", hint("horizon"), hint(settings.time ? "target" : "time"));
  Values& options = plan.steps.emplace_back("window").options;
  options = {
      {"columns", Names{*settings.target}}, {"kinds", Names{"number"}}, {"horizon", horizon}, {"time", *settings.time}};
  if (settings.group) options["group"] = *settings.group;
}

template <class T>
void amend(T& own, const T& given) {
  own = given;
}

void amend(Names& own, const Names& given) {
  for (const std::string& name : given) {
    if (std::ranges::count(own, name) == 0) own.push_back(name);
  }
}

}  // namespace

Options PlanStep::checked() const { return step_type(name).checked(options); }

Traits PlanStep::traits() const {
  // A fit asks many times, and checking the options is much of a small one.
  thread_local std::optional<std::pair<PlanStep, Traits>> last;
  if (last && last->first.name == name && last->first.options == options) return last->second;
  const Options all = checked();
  Traits& own = last.emplace(*this, step_type(name).traits(all)).second;
  own.needs_all_kinds |= std::ranges::any_of(all.texts("kinds"), [](const std::string& kind) {
    return kind == name_of(Kind::identifier) || kind == name_of(Kind::text);
  });
  return own;
}

Plan automatic_plan(Settings settings, const PlanChoices& choices) {
  Plan plan{.settings = std::move(settings), .is_automatic = true};
  const PlanChoices usual = usual_choices(choices.preset.value_or("any"));
  const bool is_for_trees = usual.preset == "trees";
  const bool has_target = plan.settings.target.has_value();
  std::vector<PlanStep>& steps = plan.steps;
  // The time and the group must reach the imputation as they are.
  Names key_columns;
  for (const auto& key_column : {plan.settings.time, plan.settings.group}) {
    if (key_column) key_columns.push_back(*key_column);
  }
  const auto add_sparing_keys = [&](PlanStep step) {
    if (!key_columns.empty()) step.options["except"] = key_columns;
    steps.push_back(std::move(step));
  };
  if (!choices.derive.empty()) add_formulas(plan, choices.derive);
  if (choices.horizon && choices.portable)
    misuse("ONNX has no windows, so {} cannot go with {}", hint("portable"), hint("horizon"));
  if (choices.horizon) add_windows(plan, *choices.horizon);
  if (!choices.portable) {
    add_sparing_keys({"encode", {{"method", "multihot"}, {"careful", true}}});
    if (has_target) add_sparing_keys({"encode", {{"method", "ngram_target"}, {"careful", true}}});
    add_sparing_keys({"extract", {{"careful", true}}});
  }
  add_sparing_keys({"drop", {{"method", "useless"}}});
  if (choices.portable)
    steps.back().options["sorts"] = Names{"empty", "constant", "duplicate", "identifier", "other", "text"};
  if (has_target) add_sparing_keys({"leaks"});
  if (choices.horizon) {
    add_sparing_keys({"leaks", {{"method", "same_time"}}});
    steps.back().options["time"] = plan.settings.time.value_or("");
    if (plan.settings.group) steps.back().options["group"] = *plan.settings.group;
  }
  add_sparing_keys({"drift"});
  if (!is_for_trees && !plan.settings.keep_codes) add_sparing_keys({"extremes"});
  if (!is_for_trees && has_target) steps.push_back({"categorise"});
  add_sparing_keys({"outliers",
                    {{"method", choices.outliers.value_or(*usual.outliers)},
                     {"fence", choices.fence.value_or(*usual.fence)},
                     {"careful", true}}});
  std::vector<PlanStep> search;
  if (usual.preset == "linear") search.push_back({"bin", {{"method", "ramps"}, {"careful", true}}});
  constexpr std::array<std::string_view, 2> kSearches = {"auto", "none"};
  if (choose(hint("construct"), choices.construct.value_or("auto"), kSearches) == 0 && has_target) {
    Values& options = search.emplace_back("construct").options;
    if (is_for_trees) options["models"] = "trees";
    if (const Settings& own = plan.settings; own.group && !own.time) options["except"] = Names{*own.group};
  }
  const bool tries_previous = plan.settings.time && !is_for_trees && !choices.portable;
  add_imputation(plan, choices.fill.value_or(tries_previous ? "previous" : *usual.fill), !choices.fill, search);
  if (choices.portable && std::ranges::any_of(steps, [](const PlanStep& step) { return step.traits().needs_order; }))
    misuse("ONNX cannot fill gaps from neighbours, so {} needs another {}", hint("portable"), hint("fill"));
  steps.push_back(
      {"drop",
       {{"method", "useless"}, {"sorts", key_columns.empty() ? Names{"constant"} : Names{"constant", "identifier"}}}});
  // A group's name says nothing of other groups. With a time, the same groups come again.
  if (const Settings& own = plan.settings; own.group && !own.time && !NameIndex(own.typing.pass).find(*own.group))
    steps.push_back({"drop", {{"columns", Names{*own.group}}}});
  steps.push_back({"encode", is_for_trees && !choices.portable
                                 ? Values{{"method", "category"}}
                                 : Values{{"method", "auto"}, {"min_count", 5.0}, {"drop", "binary"}}});
  if (const std::string scale = choices.scale.value_or(*usual.scale); scale != "none")
    steps.push_back({"scale", {{"method", scale}}});
  if (!choices.portable)
    steps.push_back({"text", choices.words.empty() ? Values() : Values{{"protect", choices.words}}});
  if (choices.select != "none") {
    Values& options = steps.emplace_back("select", Values{{"method", choices.select.value_or(*usual.select)}}).options;
    if (is_for_trees) options["kinds"] = Names{"number", "category"};
    if (choices.count) options["count"] = *choices.count;
    if (choices.threshold) options["threshold"] = *choices.threshold;
    if (choices.model) options["model"] = *choices.model;
  }
  for (const PlanStep& step : steps) {
    try {
      step.checked();
    } catch (const Error& error) {
      misuse("{}: {}", step.name, error.message());
    }
  }
  // Its options are checked even where it has nothing to go by.
  if (!has_target && choices.select.value_or(*usual.select) == usual.select) steps.pop_back();
  return plan;
}

void add_time_of_day(Plan& plan, const std::string& column) {
  for (PlanStep& step : plan.steps) {
    if (step.options.contains("except")) std::get<Names>(step.options["except"]).push_back(column);
    if (step.options.contains("time")) step.options["time_of_day"] = column;
  }
}

Plan amended(Plan plan, const Settings& settings, const PlanChoices& choices) {
  for (PlanChoices given = choices; const Setting& choice : declared(given)) {
    if (choice.is_given()) misuse("a plan has its own steps. Edit them, and leave out {}", hint(choice.option));
  }
  Settings given = settings;
  const std::vector<Setting> own = declared(plan.settings);
  for (std::size_t i = 0; const Setting& setting : declared(given)) {
    if (setting.is_given())
      std::visit([&]<class T>(T* value) { amend(*std::get<T*>(own[i].place), *value); }, setting.place);
    ++i;
  }
  if (given.typing.all) plan.settings.typing.all = given.typing.all;
  return plan;
}

}  // namespace tamis
