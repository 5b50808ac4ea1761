#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>
#include "bindings.h"

#include "tamis/base/words.h"
#include "tamis/recipe/plan_file.h"
#include "tamis/steps/core/step.h"

namespace tamis::python {
namespace {

// From a list of objects, each with a step's name and options.
Plan plan_of_steps(std::string_view json, const Settings& settings, const PlanChoices& choices) {
  Plan plan;
  for (Json entry : parse_json(json)) {
    const StepType& type = step_type(JsonReader(entry).text("name"));
    entry.erase("name");
    within("the step " + in_quotes(type.name), [&] {
      plan.steps.push_back({type.name, values_from_json(entry)});
      type.checked(plan.steps.back().options);
    });
  }
  return amended(std::move(plan), settings, choices);
}

}  // namespace

void bind_plan(nb::module_& module) {
  nb::class_<TypingWords>(module, "TypingWords")
      .def(nb::init<>())
      .def_rw("decimal", &TypingWords::decimal)
      .def_rw("date_order", &TypingWords::date_order)
      .def_rw("date_formats", &TypingWords::date_formats)
      .def_rw("first_year", &TypingWords::first_year)
      .def_rw("missing", &TypingWords::missing)
      .def_rw("types", &TypingWords::types)
      .def_rw("drop", &TypingWords::drop)
      .def_rw("passed", &TypingWords::pass)
      .def("set_all", [](TypingWords& words, std::string_view kind) {
        words.all = static_cast<Kind>(choose("kind", kind, kKindNames));
      });
  nb::class_<Settings>(module, "Settings")
      .def(nb::init<>())
      .def_rw("target", &Settings::target)
      .def_rw("task", &Settings::task)
      .def_rw("time", &Settings::time)
      .def_rw("group", &Settings::group)
      .def_rw("keep", &Settings::keep)
      .def_rw("seed", &Settings::seed)
      .def_rw("keep_codes", &Settings::keep_codes)
      .def_rw("typing", &Settings::typing);
  nb::class_<PlanChoices>(module, "PlanChoices")
      .def(nb::init<>())
      .def_rw("outliers", &PlanChoices::outliers)
      .def_rw("fence", &PlanChoices::fence)
      .def_rw("fill", &PlanChoices::fill)
      .def_rw("scale", &PlanChoices::scale)
      .def_rw("select", &PlanChoices::select)
      .def_rw("words", &PlanChoices::words)
      .def_rw("count", &PlanChoices::count);
  nb::class_<Plan>(module, "Plan")
      .def_static("automatic", automatic_plan)
      .def_static("of_steps", plan_of_steps)
      .def_static("of_text", [](std::string_view text, const Settings& settings,
                                const PlanChoices& choices) { return amended(parse_plan(text), settings, choices); })
      .def("text", plan_text)
      .def_rw("keeps_names", &Plan::keeps_names)
      .def_rw("is_automatic", &Plan::is_automatic)
      .def_prop_ro("target", [](const Plan& plan) { return plan.settings.target; });
}

}  // namespace tamis::python
