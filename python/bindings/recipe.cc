#include <nanobind/stl/pair.h>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/fit/training_folds.h"
#include "tamis/recipe/apply.h"
#include "tamis/report/charts.h"
#include "tamis/report/page.h"
#include "tamis/report/terminal/findings.h"
#include "transformer.h"

namespace tamis::python {
namespace {

using Names = std::vector<std::string>;

std::vector<bool> which_are_real(const Layout& layout, std::size_t width) {
  std::vector<bool> is_real(width);
  for (std::size_t j = 0; j < layout.size(); ++j)
    is_real[j] = layout[j].kind == Kind::number && layout[j].role != Role::passed;
  return is_real;
}

// How a caller takes prepared columns.
struct Delivery {
  bool keeps_passed = false;  // Most have their own copy of the columns that pass through.
  bool may_share = false;     // Its tables never change, and hold their columns apart.
};

Collected collect_for(Delivery delivery, const Chain& chain, Source& source, std::size_t rows, const Job& job) {
  const Layout& layout = chain.output();
  std::vector<bool> is_real = which_are_real(layout, source.names().size());
  // After a window, each column is whole already.
  if (delivery.may_share && chain.has_window()) is_real.assign(is_real.size(), false);
  Collected collected = collect(source, rows, is_real, job);
  for (auto& [position, column] : collected.others) {
    if (!delivery.keeps_passed && position < layout.size() && layout[position].role == Role::passed)
      column = Opaque{rows};
  }
  return collected;
}

// As SciPy has a matrix by columns: the values, their rows, and where each column starts.
nb::tuple to_sparse(std::span<const Column> columns) {
  std::vector<double> values;
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> starts = {0};
  for (const Column& column : columns) {
    if (const auto* sparse = std::get_if<SparseReals>(&column)) {
      values.insert(values.end(), sparse->values.begin(), sparse->values.end());
      rows.insert(rows.end(), sparse->rows.begin(), sparse->rows.end());
    } else {
      for (std::int64_t row = 0; const double value : to_reals(column)) {
        if (value != 0) values.push_back(value), rows.push_back(row);
        ++row;
      }
    }
    starts.push_back(std::ssize(values));
  }
  return nb::make_tuple(to_python(Reals::copy_of(values)), to_array(Integers::copy_of(rows), {rows.size()}),
                        to_array(Integers::copy_of(starts), {starts.size()}));
}

// NOLINTNEXTLINE(misc-no-recursion): Tamis's own documents are shallow.
nb::object to_object(const Json& json) {
  if (json.is_string()) return nb::cast(json.get_ref<const std::string&>());
  if (json.is_number_float()) return nb::cast(json.get<double>());
  if (json.is_number()) return nb::cast(json.get<std::int64_t>());
  if (json.is_boolean()) return nb::cast(json.get<bool>());
  if (json.is_null()) return nb::none();
  if (json.is_array()) {
    nb::list items;
    for (const Json& item : json) items.append(to_object(item));
    return items;
  }
  nb::dict members;
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) members[key.c_str()] = to_object(value);
  return members;
}

nb::tuple transform(const Transformer& transformer, nb::handle columns, std::size_t rows, int threads,
                    bool keeps_passed, bool may_share, const History* history) {
  const Chain& chain = transformer.recipe->chain;
  Batch batch = to_batch(columns, rows, threads);
  if (transformer.cross_fit) {
    take_row_keys(batch, transformer.names.size());
    transformer.cross_fit->assign_folds(batch);
  }
  Collected collected;
  Findings findings;
  run(threads, rows * transformer.names.size() / 20, [&](const Job& job) {
    MemorySource source({}, batch,
                        chain.has_window() ? std::max<std::size_t>(rows, 1) : batch_rows_for(chain.output().size()));
    AppliedSource applied(transformer.applier, source, job, kAnyMemory,
                          history != nullptr ? std::optional(history->rows) : std::nullopt);
    collected = collect_for({keeps_passed, may_share}, chain, applied, rows, job);
    findings = applied.findings();
  });
  return with_findings(to_python(collected, may_share), findings);
}

nb::tuple transform_sparsely(const Transformer& transformer, nb::handle columns, std::size_t rows) {
  const Applier& applier = transformer.applier;
  Batch batch = to_batch(columns, rows, 0);
  Tally tally;
  run(0, rows * transformer.names.size() / 20,
      [&](const Job& job) { batch = applier.finish(applier.read(batch, tally), tally, nullptr, &job); });
  return with_findings(to_sparse(batch.columns), applier.describe(tally));
}

// `zone` is the user's, and `session_zone` Spark's. `cross_fit` is empty for new rows.
Transformer match(const SharedRecipe& self, const Names& names, bool with_target, const nb::dict& spelling,
                  const std::string& zone, const std::string& session_zone, const nb::bytes& cross_fit,
                  bool may_lack_past, bool has_history, bool keeps_sparse) {
  std::optional<CrossFit> training;
  if (cross_fit.size() > 0)
    training.emplace(*self.recipe, std::string_view(cross_fit.c_str(), cross_fit.size()), names);
  const std::shared_ptr<const Recipe> recipe = training ? training->recipe() : self.recipe;
  ApplyOptions options = spelt_as(parse_typing(to_settings(spelling).typing));
  std::tie(options.with_target, options.zone, options.session_zone) = std::tie(with_target, zone, session_zone);
  std::tie(options.may_lack_past, options.has_history, options.keeps_sparse) =
      std::tie(may_lack_past, has_history, keeps_sparse);
  options.mode = training ? RowMode::training : RowMode::new_rows;
  return {recipe, names, Applier(*recipe, names, options), std::move(training)};
}

History history_of(const SharedRecipe& self, const Names& names, nb::handle columns, std::size_t rows,
                   const nb::dict& spelling, const std::string& zone) {
  ApplyOptions options = spelt_as(parse_typing(to_settings(spelling).typing));
  options.zone = zone;
  MemorySource source(names, to_batch(columns, rows, 0));
  History history;
  run(0, rows * names.size() / 20,
      [&](const Job& job) { history.rows = read_history(*self.recipe, source, options, job); });
  return history;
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
    MemorySource source({}, batch, std::max<std::size_t>(rows, 1));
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

nb::tuple prepared_table(const Prepared& prepared, bool with_target, int threads, bool may_share, bool keeps_passed) {
  const auto source = prepared_rows(prepared, with_target ? Shape::training_rows_and_target : Shape::all_rows);
  const std::size_t rows = with_target ? prepared.rows_prepared : prepared.rows_read;
  Collected collected;
  run(threads, rows * source->names().size() / 20, [&](const Job& job) {
    collected = collect_for({keeps_passed, may_share}, prepared.recipe->chain, *source, rows, job);
  });
  return to_python(collected, may_share);
}

}  // namespace

nb::tuple with_findings(nb::object prepared, const Findings& findings) {
  Names unseen;
  std::vector<std::pair<std::string, std::string>> warnings;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::unseen) unseen.push_back(describe_finding(finding, as_keyword));
    if (finding.topic == Topic::strays || finding.topic == Topic::warning)
      warnings.emplace_back(finding.column, describe_finding(finding, as_keyword));
  }
  return nb::make_tuple(std::move(prepared), unseen, warnings);
}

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
      .def("saved_steps",
           [](const SharedRecipe& self) {
             // The collector would look through all of Python's objects several times, and find no garbage among these.
             const std::shared_ptr<void> paused(nullptr, [was_on = PyGC_Disable()](void*) {
               if (was_on != 0) PyGC_Enable();
             });
             nb::list steps;
             for (const FittedStep& fitted : self.recipe->chain.steps()) {
               Json entry;
               fitted.step->save(entry);
               steps.append(to_object(entry));
             }
             return steps;
           })
      .def("match", match, nb::arg("names"), nb::arg("with_target") = false, nb::arg("spelling") = nb::dict(),
           nb::arg("zone") = "", nb::arg("session_zone") = "", nb::arg("cross_fit") = nb::bytes("", 0),
           nb::arg("may_lack_past") = false, nb::arg("has_history") = false, nb::arg("keeps_sparse") = false)
      .def("read_history", history_of)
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
      .def("transform_sparsely", transform_sparsely)
      .def("transform", transform, nb::arg(), nb::arg(), nb::arg(), nb::arg("keeps_passed") = false,
           nb::arg("may_share") = false, nb::arg("history").none() = nb::none());

  const nb::class_<History> history(module, "History");

  nb::class_<Prepared>(module, "Prepared")
      .def_prop_ro("recipe", [](const Prepared& self) { return SharedRecipe{self.recipe}; })
      .def_ro("plan", &Prepared::plan)
      .def_ro("rows", &Prepared::rows_read)
      .def_prop_ro("last_names", [](const Prepared& self) { return self.state->fit.builder.last_names(); })
      .def_prop_ro("training_rows",
                   [](const Prepared& self) {
                     return self.rows_prepared < self.rows_read ? std::optional(self.state->table.held()->training_rows)
                                                                : std::nullopt;
                   })
      .def_prop_ro("findings", [](const Prepared& self) { return findings_json(self.findings); })
      .def("table", prepared_table, nb::arg(), nb::arg(), nb::arg("may_share") = false, nb::arg("keeps_passed") = false)
      .def("report", [](const Prepared& self, std::string input, int threads) {
        Report report = make_report(self, std::move(input));
        std::string json;
        run(threads, kMuchWork, [&](const Job& job) { json = report_json(report, report_charts(self, report, job)); });
        report.wording = as_keyword;
        return nb::make_tuple(json, report_summary(report, 110));
      });

  module.def("page_html", page_html);
  module.def("prepare_input", [](const Input& input, const Plan& plan, int threads) {
    Prepared prepared;
    input.run(threads, [&](const Job& job) { prepared = prepare(*input.source, plan, Extras::score_and_sample, job); });
    return prepared;
  });
  module.def("prepare", [](const Names& names, const nb::list& parts, std::size_t rows, const Plan& plan, bool score,
                           int threads) {
    Batch batch{.rows = rows};
    for (const nb::handle part : parts)
      std::ranges::move(to_batch(part, rows, threads).columns, std::back_inserter(batch.columns));
    MemorySource source(names, batch, std::max<std::size_t>(rows, 1));
    Prepared prepared;
    run(threads, (score ? 100 : 1) * rows * names.size() / 4, [&](const Job& job) {
      prepared = prepare(source, plan, score ? Extras::score_and_sample : Extras::none, job);
    });
    return prepared;
  });
}

}  // namespace tamis::python
