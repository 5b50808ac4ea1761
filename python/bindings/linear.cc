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

template <class Fit>
nb::tuple fit_columns(nb::handle x, const Vector& y, int threads, const Fit& fit) {
  const Batch batch = to_batch(x, y.size(), threads);
  LinearModel model;
  run(threads, batch.rows * batch.columns.size(),
      [&](const Job& job) { model = fit(as_matrix(batch.columns, batch.rows), job); });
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
  module.def("correlate", [](nb::handle x, nb::handle y, std::size_t rows, bool by_ranks, int threads) {
    const Batch a = to_batch(x, rows, threads);
    const Batch b = y.is(x) ? a : to_batch(y, rows, threads);
    Correlations found;
    run(threads, rows * a.columns.size(), [&](const Job& job) {
      found = (by_ranks ? spearman : pearson)(as_matrix(a.columns, a.rows), as_matrix(b.columns, b.rows), job);
    });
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
    return fit_columns(x, y, 0, [&](const Matrix& matrix, const Job& job) {
      return fit_ridge(matrix, span_of(y), penalties, job, has_intercept);
    });
  });

  nb::class_<LogisticOptions>(module, "LogisticOptions")
      .def(nb::init<>())
      .def_rw("penalty", &LogisticOptions::penalty)
      .def_rw("l1_penalty", &LogisticOptions::l1_penalty)
      .def_rw("tolerance", &LogisticOptions::tolerance)
      .def_rw("has_intercept", &LogisticOptions::has_intercept);
  module.def("logistic", [](nb::handle x, const Vector& y, std::size_t classes, const Vector& weights,
                            LogisticOptions options, int threads) {
    options.weights = span_of(weights);
    return fit_columns(x, y, threads, [&](const Matrix& matrix, const Job& job) {
      return fit_logistic(matrix, {span_of(y), classes}, options, job);
    });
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
