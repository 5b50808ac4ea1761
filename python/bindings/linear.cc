// Correlations and linear models.
#include "tamis/models/linear.h"

#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/models/elastic_net.h"
#include "tamis/stats/pearson.h"

namespace tamis::python {
namespace {

nb::tuple to_tuple(LinearModel model) {
  return nb::make_tuple(to_python(std::move(model.coefficients)), model.intercepts, model.penalty, model.errors,
                        model.iterations);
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

  module.def("least_squares", [](const Grid& x, const Vector& y, bool has_intercept, double penalty) {
    LinearModel model;
    run(0, x.size(), [&](const Job& job) {
      model = fit_least_squares(Design(to_matrix(x), as_matrix(span_of(y)), has_intercept, job), penalty, job);
    });
    return to_tuple(std::move(model));
  });

  module.def("ridge", [](nb::handle x, const Vector& y, bool has_intercept, const std::vector<double>& penalties) {
    const Batch batch = to_batch(x, y.size(), 0);
    LinearModel model;
    run(0, batch.rows * batch.columns.size(), [&](const Job& job) {
      model = fit_ridge(as_matrix(batch.columns, batch.rows), span_of(y), penalties, job, has_intercept);
    });
    return to_tuple(std::move(model));
  });

  nb::class_<LogisticOptions>(module, "LogisticOptions")
      .def(nb::init<>())
      .def_rw("penalty", &LogisticOptions::penalty)
      .def_rw("l1_penalty", &LogisticOptions::l1_penalty)
      .def_rw("tolerance", &LogisticOptions::tolerance)
      .def_rw("has_intercept", &LogisticOptions::has_intercept);
  module.def("logistic", [](const Grid& x, const Vector& y, std::size_t classes, const Vector& weights,
                            LogisticOptions options, int threads) {
    options.weights = span_of(weights);
    LinearModel model;
    run(threads, x.size(),
        [&](const Job& job) { model = fit_logistic(to_matrix(x), {span_of(y), classes}, options, job); });
    return to_tuple(std::move(model));
  });

  nb::class_<NetOptions>(module, "NetOptions")
      .def(nb::init<>())
      .def_rw("l1_ratio", &NetOptions::l1_ratio)
      .def_rw("alphas", &NetOptions::alphas)
      .def_rw("count", &NetOptions::count)
      .def_rw("eps", &NetOptions::eps);
  module.def("net_path", [](const Grid& x, const Vector& y, bool has_intercept, const nb::list& pairs,
                            const NetOptions& options, int threads) {
    const std::vector<Split> splits = to_splits(pairs);
    NetPath path;
    run(threads, x.size() * 10, [&](const Job& job) {
      path = fit_net_path(Design(to_matrix(x), as_matrix(span_of(y)), has_intercept, job), splits, options, job);
    });
    return nb::make_tuple(path.alphas, to_python(std::move(path.coefficients)), path.intercepts,
                          to_python(std::move(path.errors)), path.iterations);
  });
}

}  // namespace tamis::python
