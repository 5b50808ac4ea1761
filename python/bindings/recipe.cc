#include <nanobind/stl/pair.h>

#include <nlohmann/json.hpp>

#include "bindings.h"
#include "tamis/base/words.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/fit/training_folds.h"
#include "tamis/recipe/apply.h"
#include "tamis/report/charts.h"
#include "tamis/report/page.h"
#include "tamis/report/terminal/summary.h"

namespace tamis::python {
namespace {

using Names = std::vector<std::string>;

// A recipe matched to the names of some columns.
struct Transformer {
  std::shared_ptr<const Recipe> recipe;
  Names names;
  Applier applier;
  std::optional<CrossFit> cross_fit;  // For training rows.
};

std::vector<bool> which_are_real(const Layout& layout, std::size_t width) {
  std::vector<bool> is_real(width);
  for (std::size_t j = 0; j < layout.size(); ++j)
    is_real[j] = layout[j].kind == Kind::number && layout[j].role != Role::passed;
  return is_real;
}

// The prepared columns, a message for each column with unseen levels, and warnings with their columns.
nb::tuple transform(const Transformer& transformer, nb::handle columns, std::size_t rows, int threads) {
  const Layout& layout = transformer.recipe->chain.output();
  Batch batch = to_batch(columns, rows, threads);
  if (transformer.cross_fit) {
    take_row_keys(batch, transformer.names.size());
    transformer.cross_fit->assign_folds(batch);
  }
  Collected collected;
  Findings findings;
  run(threads, rows * transformer.names.size() / 20, [&](const Job& job) {
    MemorySource source({}, batch, batch_rows_for(layout.size()));
    AppliedSource applied(transformer.applier, source, job);
    collected = collect(applied, rows, which_are_real(layout, applied.names().size()), job);
    findings = applied.findings();
  });
  Names unseen;
  std::vector<std::pair<std::string, std::string>> warnings;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::unseen) unseen.push_back(describe_finding(finding, as_keyword));
    if (finding.topic == Topic::strays || finding.topic == Topic::warning)
      warnings.emplace_back(finding.column, describe_finding(finding, as_keyword));
  }
  return nb::make_tuple(to_python(collected), unseen, warnings);
}

// `zone` is the user's, and `session_zone` Spark's. `cross_fit` is empty for new rows.
Transformer match(const SharedRecipe& self, const Names& names, bool with_target, const nb::dict& spelling,
                  const std::string& zone, const std::string& session_zone, const nb::bytes& cross_fit) {
  std::optional<CrossFit> training;
  if (cross_fit.size() > 0)
    training.emplace(*self.recipe, std::string_view(cross_fit.c_str(), cross_fit.size()), names);
  const std::shared_ptr<const Recipe> recipe = training ? training->recipe() : self.recipe;
  ApplyOptions options = spelt_as(parse_typing(to_settings(spelling).typing));
  std::tie(options.with_target, options.zone, options.session_zone) = std::tie(with_target, zone, session_zone);
  options.mode = training ? RowMode::training : RowMode::new_rows;
  return {recipe, names, Applier(*recipe, names, options), std::move(training)};
}

// The transformer was matched without the target.
nb::object group_keys(const Transformer& transformer, nb::handle columns, std::size_t rows) {
  Tally unused;
  Batch typed = transformer.applier.read(to_batch(columns, rows, 1), unused);
  return to_array(transformer.recipe->chain.group_keys(std::move(typed)), {rows});
}

nb::tuple invert(const SharedRecipe& self, nb::handle columns, std::size_t rows) {
  const Chain& chain = self.recipe->chain;
  Batch batch = to_batch(columns, rows, 0);
  Collected collected;
  run(0, rows * batch.columns.size() / 20, [&](const Job& job) {
    chain.invert(batch);
    MemorySource source({}, batch);
    collected = collect(source, rows, which_are_real(chain.input(), chain.input().size()), job);
  });
  return to_python(collected);
}

template <class Choose>
Names names_where(const SharedRecipe& self, const Choose& choose) {
  Names names;
  for (const Slot& slot : self.recipe->chain.output()) choose(slot, names);
  return names;
}

nb::tuple prepared_table(const Prepared& prepared, bool with_target, int threads) {
  const auto source = prepared_rows(prepared, with_target ? Shape::training_rows_and_target : Shape::all_rows);
  const std::size_t rows = with_target ? prepared.rows_prepared : prepared.rows_read;
  Collected collected;
  run(threads, rows * source->names().size(), [&](const Job& job) {
    collected = collect(*source, rows, which_are_real(prepared.recipe->chain.output(), source->names().size()), job);
  });
  return to_python(collected);
}

}  // namespace

std::string findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(finding_json(finding, as_keyword));
  return list.dump();
}

void bind_recipe(nb::module_& module) {
  nb::class_<SharedRecipe>(module, "Recipe")
      .def("__init__",
           [](SharedRecipe* self, std::string_view json) {
             std::construct_at(self, SharedRecipe{std::make_shared<Recipe>(Recipe::from_json(json))});
           })
      .def("to_json", [](const SharedRecipe& self) { return self.recipe->to_json(); })
      .def("__getstate__", [](const SharedRecipe& self) { return self.recipe->to_json(); })
      .def("__setstate__",
           [](SharedRecipe& self, std::string_view json) {
             std::construct_at(&self, SharedRecipe{std::make_shared<Recipe>(Recipe::from_json(json))});
           })
      .def("invert", invert)
      .def("match", match, nb::arg("names"), nb::arg("with_target") = false, nb::arg("spelling") = nb::dict(),
           nb::arg("zone") = "", nb::arg("session_zone") = "", nb::arg("cross_fit") = nb::bytes("", 0))
      .def_prop_ro("selected", [](const SharedRecipe& self) { return self.recipe->selected_columns(); })
      .def_prop_ro("sources",
                   [](const SharedRecipe& self) {
                     return names_where(self, [](const Slot& slot, Names& names) { names.push_back(slot.feature); });
                   })
      .def_prop_ro("kinds",
                   [](const SharedRecipe& self) {
                     return names_where(self,
                                        [](const Slot& slot, Names& names) { names.emplace_back(name_of(slot.kind)); });
                   })
      .def_prop_ro("clocks",
                   [](const SharedRecipe& self) {
                     return names_where(self, [](const Slot& slot, Names& names) {
                       names.emplace_back(kClockNames[static_cast<std::size_t>(slot.clock)]);
                     });
                   })
      .def_prop_ro(
          "has_classes",
          [](const SharedRecipe& self) { return self.recipe->target && !self.recipe->target->classes.empty(); })
      .def_prop_ro("passed",
                   [](const SharedRecipe& self) {
                     return names_where(self, [](const Slot& slot, Names& names) {
                       if (slot.role == Role::passed) names.push_back(slot.name);
                     });
                   })
      .def_prop_ro("columns", [](const SharedRecipe& self) { return self.recipe->schema.names(); })
      .def_prop_ro("needed",
                   [](const SharedRecipe& self) {
                     Layout needed = self.recipe->chain.input();
                     std::erase_if(needed, [](const Slot& slot) { return slot.role == Role::indicator; });
                     return names_of(needed);
                   })
      .def_prop_ro("outputs", [](const SharedRecipe& self) { return names_of(self.recipe->chain.output()); })
      .def_prop_ro("target", [](const SharedRecipe& self) {
        return self.recipe->target ? std::optional(self.recipe->target->field.name) : std::nullopt;
      });

  nb::class_<Transformer>(module, "Transformer")
      .def_prop_ro("positions", [](const Transformer& self) { return self.applier.positions(); })
      .def("group_keys", group_keys)
      .def("transform", transform);

  nb::class_<Prepared>(module, "Prepared")
      .def_prop_ro("recipe", [](const Prepared& self) { return SharedRecipe{self.recipe}; })
      .def_ro("plan", &Prepared::plan)
      .def_prop_ro("training_rows",
                   [](const Prepared& self) {
                     return self.rows_prepared < self.rows_read ? std::optional(self.state->table.held()->training_rows)
                                                                : std::nullopt;
                   })
      .def_prop_ro("findings", [](const Prepared& self) { return findings_json(self.findings); })
      .def("table", prepared_table)
      .def("report", [](const Prepared& self, std::string input, int threads) {
        Report report = make_report(self, std::move(input));
        std::string json;
        run(threads, kMuchWork, [&](const Job& job) { json = report_json(report, report_charts(self, report, job)); });
        report.wording = as_keyword;
        return nb::make_tuple(json, report_summary(report, 110));
      });

  module.def("page_html", page_html);
  module.def("prepare", [](const Names& names, const nb::list& parts, std::size_t rows, const Plan& plan, bool score,
                           int threads) {
    Batch batch{.rows = rows};
    for (const nb::handle part : parts)
      std::ranges::move(to_batch(part, rows, threads).columns, std::back_inserter(batch.columns));
    MemorySource source(names, batch, std::max<std::size_t>(rows, 1));
    Prepared prepared;
    run(threads, 100 * rows * names.size(), [&](const Job& job) {
      prepared = prepare(source, plan, score ? Extras::score_and_sample : Extras::none, job);
    });
    return prepared;
  });
}

}  // namespace tamis::python
