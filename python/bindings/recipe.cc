#include "bindings.h"
#include "tamis/base/words.h"
#include "tamis/recipe/apply.h"
#include "tamis/report/report.h"
#include "tamis/report/summary.h"

namespace tamis::python {
namespace {

using Names = std::vector<std::string>;

struct SharedRecipe {
  std::shared_ptr<const Recipe> recipe;
};

// A recipe matched to the names of some columns.
struct Transformer {
  std::shared_ptr<const Recipe> recipe;
  Names names;
  Applier applier;
};

std::vector<bool> which_are_real(const Recipe& recipe, std::size_t width) {
  std::vector<bool> is_real(width);
  for (std::size_t j = 0; j < recipe.chain.output().size(); ++j)
    is_real[j] = recipe.chain.output()[j].kind == Kind::number;
  return is_real;
}

// The prepared columns, and a warning about any cells that the recipe could make nothing of.
nb::tuple transform(const Transformer& transformer, nb::handle columns, std::size_t rows, int threads) {
  MemorySource source(transformer.names, to_batch(columns, rows, threads));
  AppliedSource applied(transformer.applier, source);
  Collected collected;
  run(threads, rows * transformer.names.size() / 20, [&](const Job& job) {
    collected = collect(applied, rows, which_are_real(*transformer.recipe, applied.names().size()), job);
  });
  Names warnings;
  for (const Finding& finding : applied.findings()) {
    if (finding.topic == Topic::strays || finding.topic == Topic::unseen || finding.topic == Topic::warning)
      warnings.push_back(describe_finding(finding));
  }
  return nb::make_tuple(to_python(collected), warnings);
}

nb::tuple prepared_table(const Prepared& prepared, bool with_target, int threads) {
  PreparedSource source(
      prepared, with_target ? PreparedSource::Shape::training_rows_and_target : PreparedSource::Shape::all_rows);
  Collected collected;
  run(threads, source.rows() * source.names().size(), [&](const Job& job) {
    collected = collect(source, source.rows(), which_are_real(*prepared.recipe, source.names().size()), job);
  });
  return to_python(collected);
}

void bind_options(nb::module_& module) {
  nb::class_<TypingWords>(module, "TypingWords")
      .def(nb::init<>())
      .def_rw("decimal", &TypingWords::decimal)
      .def_rw("date_order", &TypingWords::date_order)
      .def_rw("missing", &TypingWords::missing)
      .def_rw("types", &TypingWords::types)
      .def_rw("drop", &TypingWords::drop);

  nb::class_<PlanChoices>(module, "PlanChoices")
      .def(nb::init<>())
      .def_rw("outliers", &PlanChoices::outliers)
      .def_rw("fence", &PlanChoices::fence)
      .def_rw("scale", &PlanChoices::scale)
      .def_rw("select", &PlanChoices::select);

  nb::class_<PrepareOptions>(module, "PrepareOptions")
      .def(nb::init<>())
      .def_rw("target", &PrepareOptions::target)
      .def("set_task",
           [](PrepareOptions& options, std::string_view task) {
             options.task = static_cast<Task>(choose("--task", task, kTaskNames));
           })
      .def_rw("keep", &PrepareOptions::keep)
      .def_rw("choices", &PrepareOptions::choices)
      .def_rw("seed", &PrepareOptions::seed)
      .def_rw("score", &PrepareOptions::score);
}

}  // namespace

void bind_recipe(nb::module_& module) {
  bind_options(module);

  nb::class_<SharedRecipe>(module, "Recipe")
      .def("__init__",
           [](SharedRecipe* self, std::string_view json) {
             std::construct_at(self, SharedRecipe{std::make_shared<Recipe>(Recipe::from_json(json))});
           })
      .def("to_json", [](const SharedRecipe& self) { return self.recipe->to_json(); })
      .def_prop_ro("columns", [](const SharedRecipe& self) { return self.recipe->schema.names(); })
      .def_prop_ro("needed", [](const SharedRecipe& self) { return names_of(self.recipe->chain.input()); })
      .def_prop_ro("outputs", [](const SharedRecipe& self) { return names_of(self.recipe->chain.output()); })
      .def_prop_ro("target",
                   [](const SharedRecipe& self) {
                     return self.recipe->target ? std::optional(self.recipe->target->field.name) : std::nullopt;
                   })
      .def("match", [](const SharedRecipe& self, const Names& names) {
        return Transformer{self.recipe, names, Applier(*self.recipe, names, {.with_target = false})};
      });

  nb::class_<Transformer>(module, "Transformer")
      .def_prop_ro("positions", [](const Transformer& self) { return self.applier.positions(); })
      .def("transform", transform);

  nb::class_<Prepared>(module, "Prepared")
      .def_prop_ro("recipe", [](const Prepared& self) { return SharedRecipe{self.recipe}; })
      .def_prop_ro("training_rows",
                   [](const Prepared& self) {
                     return self.training_rows.size() < self.rows.rows ? std::optional(self.training_rows)
                                                                       : std::nullopt;
                   })
      .def("table", prepared_table)
      .def("report", [](const Prepared& self, std::string input) {
        const Report report = make_report(self, std::move(input));
        return nb::make_tuple(report_json(report), report_html(report), report_summary(report, 110));
      });

  module.def("prepare", [](const Names& names, const nb::list& parts, std::size_t rows, const TypingWords& words,
                           const PrepareOptions& options, int threads) {
    Batch batch{.rows = rows};
    for (const nb::handle part : parts)
      std::ranges::move(to_batch(part, rows, threads).columns, std::back_inserter(batch.columns));
    MemorySource source(names, batch, std::max<std::size_t>(rows, 1));
    Prepared prepared;
    run(threads, 100 * rows * names.size(),
        [&](const Job& job) { prepared = prepare(source, parse_typing(words), options, job); });
    return prepared;
  });
}

}  // namespace tamis::python
