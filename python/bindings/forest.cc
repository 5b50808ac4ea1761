#include "tamis/models/forest.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/explain/gini.h"
#include "tamis/models/tree/prune.h"
#include "tamis/report/terminal/tree_text.h"

namespace tamis::python {
namespace {

std::string export_first_tree(const Forest& forest,
                              const std::vector<std::tuple<std::string, std::vector<std::string>, bool>>& named,
                              const std::vector<std::string>& classes, const std::string& form) {
  std::vector<ModelColumn> columns;
  columns.reserve(named.size());
  for (const auto& [name, levels, has_gaps] : named) columns.push_back({name, levels, has_gaps});
  return (form == "rules"  ? tree_rules
          : form == "json" ? tree_json
                           : tree_graphviz)({&forest.trees.at(0), columns, classes});
}

nb::bytes pickle(Forest& forest) {
  Archive archive;
  std::string version = TAMIS_VERSION;
  archive(version, forest);
  return nb::bytes(archive.bytes().data(), archive.bytes().size());
}

void unpickle(Forest& forest, const nb::bytes& bytes) {
  Archive archive({bytes.c_str(), bytes.size()});
  std::string version;
  archive(version);
  if (version != TAMIS_VERSION) fail("this forest was pickled by Tamis {}, and only that version reads it", version);
  Forest read;
  archive(read);
  std::construct_at(&forest, std::move(read));
}

}  // namespace

void bind_forest(nb::module_& module) {
  nb::enum_<Criterion>(module, "Criterion")
      .value("gini", Criterion::gini)
      .value("entropy", Criterion::entropy)
      .value("gain_ratio", Criterion::gain_ratio);

  nb::class_<TreeOptions>(module, "TreeOptions")
      .def(nb::init<>())
      .def_rw("criterion", &TreeOptions::criterion)
      .def_rw("max_depth", &TreeOptions::max_depth)
      .def_rw("min_samples_split", &TreeOptions::min_samples_split)
      .def_rw("min_samples_leaf", &TreeOptions::min_samples_leaf)
      .def_rw("min_weight_fraction_leaf", &TreeOptions::min_weight_fraction_leaf)
      .def_rw("multiway", &TreeOptions::multiway)
      .def_rw("max_leaf_nodes", &TreeOptions::max_leaf_nodes)
      .def_rw("min_impurity_decrease", &TreeOptions::min_impurity_decrease)
      .def_rw("ccp_alpha", &TreeOptions::ccp_alpha)
      .def_rw("is_alone", &TreeOptions::is_alone)
      .def_rw("max_features", &TreeOptions::max_features);

  nb::class_<ForestOptions>(module, "ForestOptions")
      .def(nb::init<>())
      .def_rw("tree", &ForestOptions::tree)
      .def_rw("trees", &ForestOptions::trees)
      .def_rw("bootstrap", &ForestOptions::bootstrap)
      .def_rw("draws", &ForestOptions::draws)
      .def_rw("categories", &ForestOptions::categories)
      .def_rw("seed", &ForestOptions::seed);

  nb::class_<Forest>(module, "Forest")
      .def("predict",
           [](const Forest& forest, const Grid& x, bool out_of_bag, int threads) {
             Dense out;
             run(threads, x.shape(0) * forest.trees.size(),
                 [&](const Job& job) { out = (out_of_bag ? predict_out_of_bag : predict)(forest, to_matrix(x), job); });
             return to_python(std::move(out));
           })
      .def_ro("features", &Forest::features)
      .def_ro("classes", &Forest::classes)
      .def_ro("divisor", &Forest::divisor)
      .def_prop_ro("trees", [](const Forest& forest) { return forest.trees.size(); })
      .def_prop_ro("outputs", &Forest::outputs)
      .def("gini_importance", gini_importance)
      .def("out_of_bag_importance",
           [](const Forest& forest, const Grid& x, const Vector& y, int threads) {
             std::vector<double> importance;
             run(threads, kMuchWork, [&](const Job& job) {
               importance = out_of_bag_gini_importance(forest, to_matrix(x), {span_of(y), forest.classes}, job);
             });
             return importance;
           })
      .def("first_tree_shape",
           [](const Forest& forest) {
             return std::vector{depth_of(forest.trees.at(0)), (forest.trees[0].nodes.size() + 1) / 2};
           })
      .def("pruning_path",
           [](const Forest& forest) {
             const PruningPath path = pruning_path(forest.trees.at(0));
             return std::vector{path.alphas, path.impurities};
           })
      .def("export_first_tree", export_first_tree)
      .def("__getstate__", pickle)
      .def("__setstate__", unpickle);

  module.def("train_forest", [](const Grid& x, const Vector& y, std::size_t classes, const Vector& weights,
                                ForestOptions options, int threads) {
    Forest forest;
    options.weights = span_of(weights);
    run(threads, x.size() * options.trees,
        [&](const Job& job) { forest = train_forest(to_matrix(x), {span_of(y), classes}, options, job); });
    return forest;
  });
}

}  // namespace tamis::python
