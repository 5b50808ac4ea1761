// Fitting on rows that lie on other machines.
#include "tamis/fit/remote.h"

#include <nanobind/stl/unique_ptr.h>

#include "bindings.h"

namespace tamis::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// `rows` has a method for each function of RemoteRows.
nb::dict fit(const std::vector<std::string>& names, const Plan& plan, const std::string& zone, nb::handle rows,
             int threads) {
  const RemoteRows remote{
      .names = names,
      .zone = zone,
      .run_pass =
          [&](const std::string& request) {
            const nb::gil_scoped_acquire acquired;
            std::vector<std::string> states;
            for (const nb::handle state : rows.attr("run_pass")(nb::bytes(request.data(), request.size())))
              states.emplace_back(view_of(nb::cast<nb::bytes>(state)));
            return states;
          },
      .gather_groups =
          [&](const Recipe& so_far) {
            const nb::gil_scoped_acquire acquired;
            rows.attr("gather_groups")(so_far.to_json());
          },
      .add_row_keys =
          [&](const std::vector<std::string>& compared) {
            const nb::gil_scoped_acquire acquired;
            rows.attr("add_row_keys")(compared);
          },
  };
  RemoteFit fitted;
  {
    // On the caller's thread, to which Spark ties its settings.
    const nb::gil_scoped_release released;
    fitted = fit_remotely(remote, plan, Job(threads));
  }
  nb::dict result;
  result["recipe"] = SharedRecipe{std::make_shared<Recipe>(std::move(fitted.recipe))};
  result["plan"] = std::move(fitted.plan);
  result["findings"] = findings_json(fitted.findings);
  result["cross_fit"] = nb::bytes(fitted.cross_fit.data(), fitted.cross_fit.size());
  result["fold_columns"] = fitted.fold_columns;
  result["has_row_keys"] = fitted.has_row_keys;
  return result;
}

}  // namespace

void bind_remote(nb::module_& module) {
  module.def("fit_remotely", fit);
  module.def("needs_whole_groups", [](const SharedRecipe& shared) {
    std::vector<PlanStep> steps;
    for (const FittedStep& fitted : shared.recipe->chain.steps()) steps.push_back(fitted.planned);
    check_needs_no_order(steps);
    return shared.recipe->chain.has_window();
  });
  module.def("worker_for", [](const nb::bytes& request) { return Worker::for_request(view_of(request)); });
  nb::class_<Worker>(module, "Worker")
      .def("update",
           [](Worker& self, nb::handle columns, std::size_t rows, std::size_t part, std::size_t rows_before) {
             Batch batch = to_batch(columns, rows, 1);
             // Spark's instants have no zone of their own, only the session's.
             for (Column& column : batch.columns) {
               if (auto* times = std::get_if<Times>(&column)) times->zone = nullptr;
             }
             batch.first_row = part * std::size_t{kLinesInPart} + rows_before;
             const auto names = std::make_shared<std::vector<std::string>>(part + 1);
             names->back() = fmt::format("partition {}", part);
             batch.parts = names;
             self.update(std::move(batch));
           })
      .def("merge", [](Worker& self, const nb::bytes& state) { self.merge(view_of(state)); })
      .def("state", [](Worker& self) {
        const std::string state = self.state();
        return nb::bytes(state.data(), state.size());
      });
}

}  // namespace tamis::python
