// Correlations and linear models.
#include "tamis/models/linear.h"

#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/models/elastic_net.h"
#include "tamis/models/linear/normal_equations.h"
#include "tamis/models/linear/sparse_design.h"
#include "tamis/stats/pearson.h"

namespace tamis::python {
namespace {

nb::tuple to_tuple(LinearModel model) {
  return nb::make_tuple(to_python(std::move(model.coefficients)), model.intercepts, model.iterations);
}

// Calls `work(design, job)` with a `Design` or a `SparseDesign`.
template <class Work>
void with_design(const Cells& x, const Grid& y, bool has_intercept, const std::optional<Vector>& weights, int threads,
                 const Work& work) {
  run(threads, count_of(x) * 4, [&](const Job& job) {
    std::visit(Overload{[&](const Grid& grid) {
                          work(Design(to_matrix(grid), to_matrix(y), has_intercept, job, span_of(weights)), job);
                        },
                        [&](const Sparse& sparse) {
                          work(SparseDesign(sparse.matrix(), to_matrix(y), has_intercept, job, span_of(weights)), job);
                        }},
               x);
  });
}

const std::vector<double>& means_of(const Design& design) { return design.means(); }
const std::vector<double>& means_of(const SparseDesign& design) { return design.means; }

nb::tuple least_squares(const Cells& x, const Grid& y, bool has_intercept, const std::optional<Vector>& weights,
                        double penalty) {
  LinearModel model;
  with_design(x, y, has_intercept, weights, 0,
              [&](const auto& design, const Job& job) { model = fit_least_squares(design, penalty, job); });
  return to_tuple(std::move(model));
}

// The coefficients, the intercepts and the rows' errors, for each target within each penalty.
nb::tuple ridge_path(const Cells& x, const Grid& y, bool has_intercept, const std::optional<Vector>& weights,
                     const std::vector<double>& penalties) {
  RidgePath path;
  std::vector<double> means;
  with_design(x, y, has_intercept, weights, 0, [&](const auto& design, const Job& job) {
    path = fit_ridge_path(design, penalties, job);
    means = means_of(design);
  });
  for (std::size_t j = y.shape(1); j < path.coefficients.width(); ++j)
    means.push_back(means[means.size() - y.shape(1)]);
  LinearModel model = model_of(means, std::move(path.coefficients), 0);
  return nb::make_tuple(to_python(std::move(model.coefficients)), model.intercepts, to_python(std::move(path.errors)));
}

nb::tuple net_path(const Cells& x, const Grid& y, bool has_intercept, const std::optional<Vector>& weights,
                   const nb::list& pairs, const NetOptions& options, int threads) {
  const std::vector<Split> splits = to_splits(pairs);
  NetPath path;
  with_design(x, y, has_intercept, weights, threads,
              [&](const auto& design, const Job& job) { path = fit_net_path(design, splits, options, job); });
  return nb::make_tuple(path.alphas, to_python(std::move(path.coefficients)), path.intercepts,
                        to_python(std::move(path.errors)), path.iterations);
}

nb::tuple logistic(const Cells& x, const Vector& y, std::size_t classes, const Vector& weights, LogisticOptions options,
                   int threads) {
  options.weights = span_of(weights);
  LinearModel model;
  run(threads, count_of(x), [&](const Job& job) {
    const auto* sparse = std::get_if<Sparse>(&x);
    model = sparse != nullptr ? fit_logistic(sparse->matrix(), {span_of(y), classes}, options, job)
                              : fit_logistic(to_matrix(std::get<Grid>(x)), {span_of(y), classes}, options, job);
  });
  return to_tuple(std::move(model));
}

}  // namespace

std::vector<Split> to_splits(const nb::list& pairs) {
  std::vector<Split> splits;
  for (const nb::handle pair : pairs) {
    const auto rows = [&](int part) {
      const auto array = nb::cast<nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>>(pair[part]);
      return std::vector<std::uint32_t>(array.data(), array.data() + array.size());
    };
    splits.push_back({rows(0), rows(1)});
  }
  return splits;
}

void bind_linear(nb::module_& module) {
  module.def("correlate", [](const Grid& x, const Grid& y, bool by_ranks, int threads) {
    Correlations found;
    run(threads, x.size() / (by_ranks || y.shape(1) > 1 ? 1 : 20),
        [&](const Job& job) { found = (by_ranks ? spearman : pearson)(to_matrix(x), to_matrix(y), job); });
    return nb::make_tuple(to_python(std::move(found.values)), to_python(std::move(found.rows)));
  });

  module.def("least_squares", least_squares);
  module.def("ridge_path", ridge_path);

  nb::class_<LogisticOptions>(module, "LogisticOptions")
      .def(nb::init<>())
      .def_rw("penalty", &LogisticOptions::penalty)
      .def_rw("l1_penalty", &LogisticOptions::l1_penalty)
      .def_rw("tolerance", &LogisticOptions::tolerance)
      .def_rw("has_intercept", &LogisticOptions::has_intercept);
  module.def("logistic", logistic);

  nb::class_<NetOptions>(module, "NetOptions")
      .def(nb::init<>())
      .def_rw("l1_ratio", &NetOptions::l1_ratio)
      .def_rw("alphas", &NetOptions::alphas)
      .def_rw("count", &NetOptions::count)
      .def_rw("eps", &NetOptions::eps)
      .def_rw("is_positive", &NetOptions::is_positive);
  module.def("net_path", net_path);
}

}  // namespace tamis::python
