// Exports, and comparisons.
#include <nanobind/stl/filesystem.h>

#include "bindings.h"
#include "tamis/export/program.h"
#include "tamis/export/sql.h"
#include "tamis/recipe/plan.h"
#include "tamis/report/terminal/comparison_summary.h"

namespace tamis::python {
namespace {

// Its data and its summary.
nb::tuple compare(const std::variant<SharedRecipe, Input>& earlier, const Input& later, const nb::dict& settings,
                  const std::string& earlier_name, const std::string& later_name, int threads) {
  const TypingOptions typing = parse_typing(to_settings(settings).typing);
  std::optional<Baseline> baseline;
  if (const auto* table = std::get_if<Input>(&earlier)) {
    table->run(threads, [&](const Job& job) { baseline.emplace(*table->source, typing, earlier_name, job); });
  } else {
    baseline.emplace(*std::get<SharedRecipe>(earlier).recipe, typing, earlier_name);
  }
  TableComparison comparison;
  later.run(threads, [&](const Job& job) { comparison = baseline->compare(*later.source, later_name, job); });
  return nb::make_tuple(comparison_json(comparison, as_keyword), comparison_summary(comparison, 110, as_keyword));
}

}  // namespace

void bind_deployment(nb::module_& module) {
  module.def("to_sql", [](const SharedRecipe& own, std::string_view table, std::string_view dialect) {
    return to_sql(*own.recipe, table, dialect);
  });
  module.def("program_for_onnx", [](const SharedRecipe& own) {
    return program_of(*own.recipe, {.is_for_people = false, .cases_beyond_ascii = false, .calendar = false}).to_json();
  });
  module.def("compare", compare);
  module.def("holds_recipe", holds_recipe);
}

}  // namespace tamis::python
