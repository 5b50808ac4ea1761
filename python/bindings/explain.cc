// Importance, and the models of other libraries.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/explain/permutation.h"
#include "tamis/explain/shap.h"
#include "tamis/models/foreign.h"

namespace tamis::python {
namespace {

template <class T>
std::vector<T> vector_of(nb::handle object) {
  const auto array = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(object);
  return {array.data(), array.data() + array.size()};
}

// `arrays` are a ForeignTree's, in its order.
void add_tree(Forest& forest, const nb::tuple& arrays,
              const std::map<std::size_t, std::vector<std::uint32_t>>& left_levels, bool rounds,
              std::size_t first_output) {
  ForeignTree tree{vector_of<std::int64_t>(arrays[0]),
                   vector_of<std::int64_t>(arrays[1]),
                   vector_of<std::int64_t>(arrays[2]),
                   vector_of<double>(arrays[3]),
                   vector_of<std::uint8_t>(arrays[4]),
                   vector_of<double>(arrays[5]),
                   vector_of<double>(arrays[6]),
                   {},
                   rounds ? Comparison::float_at_most : Comparison::at_most,
                   first_output};
  for (const auto& [node, levels] : left_levels) tree.level_sets[node] = {.left = levels, .others_go_right = true};
  adopt(tree, forest);
}

nb::object shap(const Forest& forest, const Grid& x, const std::optional<Grid>& background, bool pairs, int threads) {
  Reals values(x.size() * (pairs ? x.shape(1) : 1) * forest.outputs());
  const std::span out(values.writable(), values.size());
  run(threads, kMuchWork, [&](const Job& job) {
    background ? interventional_shap(forest, to_matrix(x), to_matrix(*background), out, job)
               : (pairs ? shap_interactions : shap_values)(forest, to_matrix(x), out, job);
  });
  return to_python(std::move(values));
}

nb::tuple losses_of(const Forest& forest, const Grid& x, const Vector& labels, const Vector& weights,
                    PermutationOptions options, int threads) {
  Losses losses;
  options.weights = span_of(weights);
  run(threads, kMuchWork,
      [&](const Job& job) { losses = permutation_losses(forest, to_matrix(x), span_of(labels), options, job); });
  return nb::make_tuple(losses.unshuffled, to_python(std::move(losses.shuffled)), losses.variance);
}

}  // namespace

void bind_explain(nb::module_& module) {
  nb::enum_<Loss>(module, "Loss")
      .value("squared", Loss::squared)
      .value("absolute", Loss::absolute)
      .value("wrong_class", Loss::wrong_class);
  nb::class_<PermutationOptions>(module, "PermutationOptions")
      .def(nb::init<>())
      .def_rw("groups", &PermutationOptions::groups)
      .def_rw("repeats", &PermutationOptions::repeats)
      .def_rw("seed", &PermutationOptions::seed)
      .def_rw("loss", &PermutationOptions::loss)
      .def_rw("out_of_bag", &PermutationOptions::out_of_bag);
  nb::class_<ForeignModel>(module, "ForeignModel")
      .def_ro("forest", &ForeignModel::forest)
      .def_ro("names", &ForeignModel::names)
      .def_ro("levels", &ForeignModel::levels)
      .def_ro("categories", &ForeignModel::categories)
      .def_ro("is_plain_regression", &ForeignModel::is_plain_regression);
  module.def("read_xgboost", [](const nb::bytes& bytes) { return read_xgboost({bytes.c_str(), bytes.size()}, true); });
  module.def("read_lightgbm", [](const std::string& text) { return read_lightgbm(text); });
  module.def("empty_forest", [](std::size_t features, std::size_t classes, std::vector<double> base, double divisor) {
    return Forest{features, classes, {}, std::move(base), divisor};
  });
  module.def("add_tree", add_tree);
  module.def("expected_values", expected_values);
  module.def("shap", shap, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("permutation_losses", losses_of);
}

}  // namespace tamis::python
