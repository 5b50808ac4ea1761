#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>
#include "bindings.h"

#include "tamis/base/words.h"
#include "tamis/recipe/plan_file.h"
#include "tamis/recipe/settings.h"
#include "tamis/steps/core/step_type.h"

namespace tamis::python {
namespace {

template <class Holder>
Holder from_keywords(const nb::dict& given) {
  Holder holder;
  for (const Setting& setting : declared(holder)) {
    const char* keyword = setting.keyword.c_str();
    if (given.contains(keyword))
      std::visit([&]<class T>(T* place) { *place = nb::cast<T>(given[keyword]); }, setting.place);
  }
  return holder;
}

// For each keyword, the form in which Python takes it.
nb::dict forms_of_settings() {
  constexpr std::array kForms = {"switch", "number", "seed", "text", "list", "list or dict", "dict"};
  Settings settings;
  PlanChoices choices;
  nb::dict forms;
  for (const std::vector<Setting>& all : {declared(settings), declared(choices)}) {
    for (const Setting& setting : all)
      forms[setting.keyword.c_str()] = kForms[setting.place.index() + static_cast<std::size_t>(setting.by_column)];
  }
  return forms;
}

Plan with_keywords(Plan plan, const nb::dict& given) {
  return amended(std::move(plan), to_settings(given), from_keywords<PlanChoices>(given));
}

// From a list of objects, each with a step's name and options.
Plan plan_of_steps(std::string_view json, const nb::dict& given) {
  Plan plan;
  for (Json entry : parse_json(json)) {
    const StepType& type = step_type(JsonReader(entry).text("name"));
    entry.erase("name");
    within("the step " + in_quotes(type.name), [&] {
      plan.steps.push_back({type.name, values_from_json(entry)});
      type.checked(plan.steps.back().options);
    });
  }
  return with_keywords(std::move(plan), given);
}

}  // namespace

Settings to_settings(const nb::dict& given) { return from_keywords<Settings>(given); }

void bind_plan(nb::module_& module) {
  module.def("forms_of_settings", forms_of_settings);
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "automatic",
          [](const nb::dict& given) { return automatic_plan(to_settings(given), from_keywords<PlanChoices>(given)); })
      .def_static("of_steps", plan_of_steps)
      .def_static("of_text",
                  [](std::string_view text, const nb::dict& given) { return with_keywords(parse_plan(text), given); })
      .def("text", plan_text)
      .def("default_to_numbers", [](Plan& plan) { plan.settings.typing.all = Kind::number; })
      .def_rw("keeps_names", &Plan::keeps_names)
      .def_rw("is_automatic", &Plan::is_automatic)
      .def_prop_ro("target", [](const Plan& plan) { return plan.settings.target; });
}

}  // namespace tamis::python
