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

template <class Item, class Fields>
nb::object to_table(const std::vector<Item>& items, const Fields& fields_of) {
  Dense table(items.size(), 5);
  for (std::size_t j = 0; j < table.rows(); ++j) {
    for (std::size_t k = 0; const double value : fields_of(items[j])) table(j, k++) = value;
  }
  return to_python(std::move(table));
}

// The lines and the moments, which take in any `earlier` ones. None if a value is infinite.
nb::object learn_lines(std::string_view json, const Cells& x, const std::optional<Vector>& weights,
                       const std::optional<Grid>& earlier) {
  const Options options = step_type("scale").checked(values_from_json(parse_json(json)));
  std::vector<WeightedMoments> moments;
  std::vector<Line> lines;
  run(0, count_of(x) / 20, [&](const Job& job) {
    const auto learn = [&](const auto&... columns) {
      moments = weighted_moments(columns..., span_of(weights), job);
      if (std::ranges::any_of(moments, [](const WeightedMoments& own) {
            return own.weight > 0 && (std::isinf(own.min) || std::isinf(own.max));
          }))
        return;
      for (std::size_t j = 0; earlier && j < std::min(moments.size(), earlier->shape(0)); ++j)
        moments[j].merge({(*earlier)(j, 0), (*earlier)(j, 1), (*earlier)(j, 2), (*earlier)(j, 3), (*earlier)(j, 4)});
      lines = LineFormula(options).of_columns(columns..., moments, job);
    };
    std::visit(Overload{[&](const Grid& grid) { learn(to_matrix(grid)); },
                        [&](const Sparse& sparse) { learn(sparse.lines, sparse.is_by_rows); }},
               x);
  });
  if (lines.empty()) return nb::none();
  return nb::make_tuple(to_table(lines,
                                 [](const Line& own) {
                                   return std::array{own.centre, own.spread, own.factor, own.shift,
                                                     own.constant ? 1.0 : 0.0};
                                 }),
                        to_table(moments, [](const WeightedMoments& own) {
                          return std::array{own.weight, own.mean, own.deviation, own.min, own.max};
                        }));
}

// A matrix, or the entries of a sparse one. None if a value is infinite.
nb::object apply_to(const Grid& table, const Cells& cells, bool inverts) {
  const auto* sparse = std::get_if<Sparse>(&cells);
  const auto* x = std::get_if<Grid>(&cells);
  const std::size_t width = x != nullptr         ? x->shape(1)
                            : sparse->is_by_rows ? sparse->lines.length
                                                 : sparse->lines.count();
  if (table.shape(0) != width) fail("X has {} columns, not {}", width, table.shape(0));
  std::vector<Line> lines(width);
  for (std::size_t j = 0; j < lines.size(); ++j) lines[j] = {table(j, 0), table(j, 1), table(j, 2), table(j, 3)};
  Reals out(x != nullptr ? x->size() : sparse->lines.start(sparse->lines.count()));
  bool is_finite = false;
  run(0, out.size() / 20, [&](const Job& job) {
    is_finite = x != nullptr ? apply_lines(lines, to_matrix(*x), inverts, {out.writable(), x->shape(0), width}, job)
                             : apply_lines(lines, sparse->lines, sparse->is_by_rows, inverts, out.writable(), job);
  });
  if (!is_finite) return nb::none();
  return x != nullptr ? to_array(std::move(out), {x->shape(0), width}) : to_python(std::move(out));
}

nb::tuple learn_components(std::string_view json, const Cells& x) {
  const Options options = step_type("merge").checked(values_from_json(parse_json(json)));
  std::vector<double> means;
  Components found;
  run(0, count_of(x) / 4, [&](const Job& job) {
    const auto* sparse = std::get_if<Sparse>(&x);
    found = sparse != nullptr ? components_of(sparse->matrix(), means, options, job)
                              : components_of(to_matrix(std::get<Grid>(x)), means, options, job);
  });
  return nb::make_tuple(to_python(Reals::copy_of(means)), to_python(std::move(found.weights)),
                        to_python(Reals::copy_of(found.deviations)), to_python(Reals::copy_of(found.shares)));
}

nb::object project_rows(const Cells& cells, const Vector& centres,
                        const nb::ndarray<const double, nb::ndim<2>, nb::f_contig, nb::device::cpu>& weights) {
  const ConstPanel panel{weights.data(), weights.shape(0), weights.shape(1)};
  const auto check_width = [&](std::size_t width) {
    if (centres.size() != width || panel.rows != width) fail("X has {} columns, not {}", width, panel.rows);
  };
  if (const auto* sparse = std::get_if<Sparse>(&cells)) {
    const SparseLines rows = sparse->rows();
    check_width(rows.length);
    Dense out;
    run(0, count_of(cells) / 4, [&](const Job& job) { out = project(rows, span_of(centres), panel, job); });
    return to_python(std::move(out));
  }
  const Grid& x = std::get<Grid>(cells);
  check_width(x.shape(1));
  Reals out(x.shape(0) * panel.width);
  run(0, x.size() / 4, [&](const Job& job) {
    project(to_matrix(x), span_of(centres), panel.view(), {out.writable(), x.shape(0), panel.width}, job);
  });
  return to_array(std::move(out), {x.shape(0), panel.width});
}

// In the order in which the cells lie.
template <class From, class To>
nb::object converted(const nb::ndarray<const From, nb::any_contig, nb::device::cpu>& array) {
  constexpr std::size_t kBlock = 65'536;
  Buffer<To> out(array.size());
  run(0, array.size() / 100, [&](const Job& job) {
    job.for_each((array.size() + kBlock - 1) / kBlock, [&](std::size_t index) {
      const std::span part(array.data() + index * kBlock, std::min(kBlock, array.size() - index * kBlock));
      std::ranges::transform(part, out.writable() + index * kBlock, [](From value) { return static_cast<To>(value); });
    });
  });
  return to_array(std::move(out), {array.size()});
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
  module.def("to_doubles", converted<float, double>, nb::arg().noconvert());
  module.def("to_floats", converted<double, float>, nb::arg().noconvert());
}

}  // namespace tamis::python
