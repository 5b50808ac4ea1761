// Fitting on rows that lie on other machines.
#include "tamis/recipe/remote.h"

#include <nanobind/stl/unique_ptr.h>

#include "bindings.h"
#include "tamis/report/report.h"

namespace tamis::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// The recipe, the plan as it was fitted, and warnings.
nb::tuple fit(const std::vector<std::string>& names, const Plan& plan, const nb::callable& run_pass,
              const nb::callable& gather_groups, int threads) {
  const RunPass run_remotely = [&](const std::string& request) {
    const nb::gil_scoped_acquire acquired;
    std::vector<std::string> states;
    for (const nb::handle state : run_pass(nb::bytes(request.data(), request.size())))
      states.emplace_back(view_of(nb::cast<nb::bytes>(state)));
    return states;
  };
  const GatherGroups gather = [&](const Recipe& so_far) {
    const nb::gil_scoped_acquire acquired;
    gather_groups(so_far.to_json());
  };
  RemoteFit fitted;
  {
    // On the caller's thread, to which Spark ties its settings.
    const nb::gil_scoped_release released;
    fitted = fit_remotely(names, plan, run_remotely, gather, Job(threads));
  }
  std::vector<std::string> warnings;
  for (const Finding& finding : fitted.findings) {
    if (finding.topic == Topic::warning || finding.topic == Topic::leak || finding.topic == Topic::strays ||
        finding.topic == Topic::codes)
      warnings.push_back(describe_finding(finding));
  }
  return nb::make_tuple(SharedRecipe{std::make_shared<Recipe>(std::move(fitted.recipe))}, fitted.plan, warnings);
}

}  // namespace

void bind_remote(nb::module_& module) {
  module.def("fit_remotely", fit);
  module.def("needs_whole_groups", [](const SharedRecipe& shared) {
    std::vector<PlanStep> steps;
    for (const FittedStep& fitted : shared.recipe->chain.steps()) steps.push_back(fitted.planned);
    check_needs_no_order(steps);
    return shared.recipe->chain.reads_neighbours();
  });
  module.def("worker_for", [](const nb::bytes& request) { return Worker::for_request(view_of(request)); });
  nb::class_<Worker>(module, "Worker")
      .def("update",
           [](Worker& self, nb::handle columns, std::size_t rows, std::size_t part, std::size_t rows_before) {
             Batch batch = to_batch(columns, rows, 1);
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
