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

// By the names that scikit-learn gives them. A split of levels has no threshold.
nb::dict arrays_of_first_tree(const Forest& forest) {
  const Tree& tree = forest.trees.at(0);
  const std::vector<std::uint32_t> order = preorder(tree);
  const std::vector<std::uint32_t> numbers = preorder_numbers(tree);
  nb::dict arrays;
  const auto add = [&]<class ValueOf>(const char* name, const ValueOf& value_of) {
    using Value = std::invoke_result_t<ValueOf, std::uint32_t>;
    arrays[name] = to_array(Buffer<Value>::generate(order.size(), [&](std::size_t i) { return value_of(order[i]); }),
                            {order.size()});
  };
  const auto child = [&](std::uint32_t side) {
    return [&, side](std::uint32_t node) {
      return tree.is_leaf(node) ? -1 : std::int64_t{numbers[tree.nodes[node].left + side]};
    };
  };
  add("children_left", child(0));
  add("children_right", child(1));
  add("feature", [&](std::uint32_t node) { return tree.is_leaf(node) ? -2 : std::int64_t{tree.nodes[node].feature}; });
  add("threshold", [&](std::uint32_t node) {
    return tree.is_leaf(node) ? -2 : tree.nodes[node].splits_levels != 0 ? kGap : tree.nodes[node].threshold;
  });
  add("impurity", [&](std::uint32_t node) { return tree.impurities[node] / tree.label_scale / tree.label_scale; });
  add("n_node_samples", [&](std::uint32_t node) { return std::int64_t{tree.rows[node]}; });
  add("weighted_n_node_samples", [&](std::uint32_t node) { return tree.weights[node] * tree.total_weight; });
  add("missing_go_to_left", [&](std::uint32_t node) {
    return static_cast<std::uint8_t>(!tree.is_leaf(node) && tree.nodes[node].gaps_go_right == 0);
  });
  const std::size_t width = tree.width();
  arrays["value"] = to_python(Reals::generate(
      tree.values.size(), [&](std::size_t i) { return tree.values[order[i / width] * width + i % width]; }));
  return arrays;
}

// `count` trees from `first`. If the forest takes their mean, so does the result.
Forest some_trees(const Forest& forest, std::size_t first, std::size_t count) {
  if (count == 0 || first + count > forest.trees.size()) fail("there are {} trees", forest.trees.size());
  const auto trees = std::span(forest.trees).subspan(first, count);
  return {
      forest.features,
      forest.classes,
      {trees.begin(), trees.end()},
      forest.base,
      forest.divisor == 1 ? 1 : forest.divisor * static_cast<double>(count) / static_cast<double>(forest.trees.size()),
      forest.zero_is_gap,
      forest.bagged_rows};
}

Forest joined(Forest forest, const Forest& later) {
  if (forest.features != later.features || forest.classes != later.classes)
    fail("the new trees have other columns or classes");
  forest.trees.insert(forest.trees.end(), later.trees.begin(), later.trees.end());
  forest.divisor += later.divisor;
  if (forest.bagged_rows != later.bagged_rows) forest.bagged_rows = 0;
  return forest;
}

// `dense` gets a Matrix, and `sparse` its rows.
template <class OfDense, class OfSparse>
auto walk(const Forest& forest, const Cells& x, int threads, const OfDense& dense, const OfSparse& sparse) {
  std::invoke_result_t<OfDense, Matrix, Job> result;
  run(threads,
      count_of(x) / std::max<std::size_t>(1, std::holds_alternative<Grid>(x) ? forest.features : 1) *
          forest.trees.size(),
      [&](const Job& job) {
        result = std::holds_alternative<Grid>(x) ? dense(to_matrix(std::get<Grid>(x)), job)
                                                 : sparse(std::get<Sparse>(x).rows(), job);
      });
  return result;
}

Integers leaves_of(const Forest& forest, const Cells& x, int threads) {
  const auto find = [&](const auto& rows, const Job& job) { return find_leaves(forest, rows, job); };
  return walk(forest, x, threads, find, find);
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
      .def_rw("first_tree", &ForestOptions::first_tree)
      .def_rw("seed", &ForestOptions::seed);

  nb::class_<Forest>(module, "Forest")
      .def("predict",
           [](const Forest& forest, const Cells& x, bool out_of_bag, int threads) {
             return to_python(walk(
                 forest, x, threads,
                 [&](const Matrix& rows, const Job& job) {
                   return (out_of_bag ? predict_out_of_bag : predict)(forest, rows, job);
                 },
                 [&](const SparseLines& rows, const Job& job) {
                   return predict_sparse(forest, rows, out_of_bag, job);
                 }));
           })
      .def("leaves",
           [](const Forest& forest, const Cells& x, int threads) {
             Integers leaves = leaves_of(forest, x, threads);
             const std::size_t count = leaves.size();
             return to_array(std::move(leaves), {count});
           })
      .def("paths",
           [](const Forest& forest, const Cells& x, int threads) {
             const Integers leaves = leaves_of(forest, x, threads);
             SparseLines paths;
             run(threads, leaves.size(), [&](const Job& job) { paths = paths_to(forest, leaves, job); });
             return nb::make_tuple(to_array(paths.places, {paths.places.size()}),
                                   to_array(paths.starts, {paths.starts.size()}));
           })
      .def_prop_ro("node_counts",
                   [](const Forest& forest) {
                     std::vector<std::size_t> counts(forest.trees.size());
                     std::ranges::transform(forest.trees, counts.begin(),
                                            [](const Tree& tree) { return tree.nodes.size(); });
                     return counts;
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
      .def("first_tree_arrays", arrays_of_first_tree)
      .def("some_trees", some_trees)
      .def("joined", joined)
      .def("__getstate__", pickle)
      .def("__setstate__", unpickle);

  module.def("train_forest", [](const Cells& x, const Vector& y, std::size_t classes, const Vector& weights,
                                ForestOptions options, int threads) {
    Forest forest;
    options.weights = span_of(weights);
    options.shows_progress = options.trees > 1;
    run(threads, count_of(x) * options.trees, [&](const Job& job) {
      const auto* sparse = std::get_if<Sparse>(&x);
      forest = sparse != nullptr ? train_forest(sparse->columns(), {span_of(y), classes}, options, job)
                                 : train_forest(to_matrix(std::get<Grid>(x)), {span_of(y), classes}, options, job);
    });
    return forest;
  });
}

}  // namespace tamis::python
