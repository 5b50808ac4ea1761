// The scalers and PCA alone, on a matrix. Lines cross as an array with a row for each column.
#include <atomic>
#include <cmath>
#include <nlohmann/json.hpp>

#include "bindings.h"
#include "tamis/stats/kernels.h"
#include "tamis/steps/core/step_type.h"
#include "tamis/steps/transform/components.h"
#include "tamis/steps/transform/lines.h"

namespace tamis::python {
namespace {

nb::object learn_lines(std::string_view json, const Grid& x) {
  const Options options = step_type("scale").checked(values_from_json(parse_json(json)));
  std::optional<std::vector<Line>> lines;
  run(0, x.size() / 20, [&](const Job& job) { lines = LineFormula(options).of_columns(to_matrix(x), job); });
  if (!lines) return nb::none();
  Dense table(lines->size(), 5);
  for (std::size_t j = 0; j < table.rows(); ++j) {
    const auto [centre, spread, factor, shift, constant] = (*lines)[j];
    for (std::size_t k = 0; const double value : {centre, spread, factor, shift, constant ? 1.0 : 0.0})
      table(j, k++) = value;
  }
  return to_python(std::move(table));
}

nb::object apply_to(const Grid& table, const Grid& x, bool inverts) {
  if (table.shape(0) != x.shape(1)) fail("X has {} columns, not {}", x.shape(1), table.shape(0));
  std::vector<Line> lines(table.shape(0));
  for (std::size_t j = 0; j < lines.size(); ++j) lines[j] = {table(j, 0), table(j, 1), table(j, 2), table(j, 3)};
  Reals out(x.size());
  bool is_finite = false;
  run(0, x.size() / 20, [&](const Job& job) {
    is_finite = apply_lines(lines, to_matrix(x), inverts, {out.writable(), x.shape(0), x.shape(1)}, job);
  });
  return is_finite ? to_array(std::move(out), {x.shape(0), x.shape(1)}) : nb::none();
}

nb::tuple learn_components(std::string_view json, const Grid& x) {
  const Options options = step_type("merge").checked(values_from_json(parse_json(json)));
  std::vector<double> means;
  Components found;
  run(0, x.size() / 4, [&](const Job& job) { found = components_of(to_matrix(x), means, options, job); });
  return nb::make_tuple(to_python(Reals::copy_of(means)), to_python(std::move(found.weights)),
                        to_python(Reals::copy_of(found.deviations)), to_python(Reals::copy_of(found.shares)));
}

nb::object project_rows(const Grid& x, const Vector& centres,
                        const nb::ndarray<const double, nb::ndim<2>, nb::f_contig, nb::device::cpu>& weights) {
  if (centres.size() != x.shape(1) || weights.shape(0) != x.shape(1))
    fail("X has {} columns, not {}", x.shape(1), weights.shape(0));
  Reals out(x.shape(0) * weights.shape(1));
  run(0, x.size() / 4, [&](const Job& job) {
    project(to_matrix(x), span_of(centres), ConstPanel{weights.data(), weights.shape(0), weights.shape(1)}.view(),
            {out.writable(), x.shape(0), weights.shape(1)}, job);
  });
  return to_array(std::move(out), {x.shape(0), weights.shape(1)});
}

bool is_finite(const nb::ndarray<const double, nb::any_contig, nb::device::cpu>& array) {
  constexpr std::size_t kBlock = 65'536;
  std::atomic<bool> found = true;
  run(0, array.size() / 100, [&](const Job& job) {
    job.for_each((array.size() + kBlock - 1) / kBlock, [&](std::size_t index) {
      const std::span values(array.data() + index * kBlock, std::min(kBlock, array.size() - index * kBlock));
      const Extent extent = extent_of(values);
      if (extent.count < values.size() || std::isinf(extent.min) || std::isinf(extent.max)) found = false;
    });
  });
  return found;
}

}  // namespace

void bind_matrix_steps(nb::module_& module) {
  module.def("learn_lines", learn_lines);
  module.def("apply_lines", apply_to);
  module.def("learn_components", learn_components);
  module.def("project", project_rows);
  module.def("is_finite", is_finite);
}

}  // namespace tamis::python
