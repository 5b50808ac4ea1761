// Importance, and the models of other libraries.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/explain/covers.h"
#include "tamis/explain/permutation.h"
#include "tamis/explain/shap.h"
#include "tamis/models/import/foreign_levels.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"

namespace tamis::python {
namespace {

// scikit-learn's arrays are fields of its nodes, and so have strides.
template <class T>
std::vector<T> vector_of(nb::handle object) {
  const auto array = nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::device::cpu>>(object);
  const auto view = array.view();
  std::vector<T> values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = view(i);
  return values;
}

// Each tree is a ForeignTree's arrays in its order, the levels that go left at each node, and its first output.
void add_trees(Forest& forest, const nb::list& given, bool rounds) {
  std::vector<ForeignTree> trees;
  std::size_t nodes = 0;
  for (const nb::handle own : given) {
    ForeignTree& tree = trees.emplace_back(ForeignTree{vector_of<std::int64_t>(own[0]),
                                                       vector_of<std::int64_t>(own[1]),
                                                       vector_of<std::int64_t>(own[2]),
                                                       vector_of<double>(own[3]),
                                                       vector_of<std::uint8_t>(own[4]),
                                                       vector_of<double>(own[5]),
                                                       vector_of<double>(own[6]),
                                                       {},
                                                       rounds ? Comparison::float_at_most : Comparison::at_most,
                                                       nb::cast<std::size_t>(own[8])});
    for (const auto& [node, levels] : nb::cast<std::map<std::size_t, std::vector<std::uint32_t>>>(own[7]))
      tree.level_sets[node] = {.left = levels, .others_go_right = true};
    nodes += tree.left.size();
  }
  run(0, nodes, [&](const Job& job) { adopt(trees, forest, job); });
}

// `columns` are those of `features`, which are all that may have levels.
nb::dict codes_by_feature(const ForeignCategories& categories, const std::vector<std::size_t>& features,
                          const std::vector<std::string>& names, nb::handle columns, std::size_t rows) {
  const Batch batch = to_batch(columns, rows, 1);
  std::vector<FeatureCells> cells;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const Column& column = batch.columns.at(i);
    if (const auto* opaque = std::get_if<Opaque>(&column)) fail("a model cannot take cells of type {}", opaque->type);
    cells.push_back({features[i], names.at(i), to_levels(column)});
  }
  nb::dict codes;
  for (CodedFeature& coded : code_levels(categories, cells, '.'))
    codes[nb::cast(coded.feature)] = to_python(std::move(coded.codes));
  return codes;
}

// The most that the sizes of an output's terms can sum to, which bounds its rounding.
double largest_sum(const Forest& forest) {
  std::vector<double> sums(forest.outputs());
  std::ranges::transform(forest.base, sums.begin(), [](double base) { return std::abs(base); });
  for (const Tree& tree : forest.trees) {
    const Extent extent = extent_of(tree.values);
    sums[tree.first_output] += std::max(-extent.min, extent.max) / forest.divisor;
  }
  return std::ranges::max(sums);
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
      .value("wrong_class", Loss::wrong_class)
      .value("wrong_order", Loss::wrong_order);
  nb::class_<PermutationOptions>(module, "PermutationOptions")
      .def(nb::init<>())
      .def_rw("groups", &PermutationOptions::groups)
      .def_rw("repeats", &PermutationOptions::repeats)
      .def_rw("seed", &PermutationOptions::seed)
      .def_rw("loss", &PermutationOptions::loss)
      .def_rw("out_of_bag", &PermutationOptions::out_of_bag);
  nb::class_<ForeignLevels>(module, "ForeignLevels")
      .def_prop_ro("names",
                   [](const ForeignLevels& levels) {
                     nb::list names;
                     for (const std::string& name : levels.names) names.append(nb::bytes(name.data(), name.size()));
                     return names;
                   })
      .def_ro("are_numbers", &ForeignLevels::are_numbers)
      .def_ro("may_be_cut", &ForeignLevels::may_be_cut);
  nb::class_<ForeignCategories>(module, "ForeignCategories")
      .def_ro("lists", &ForeignCategories::lists)
      .def_ro("owners", &ForeignCategories::owners)
      .def("may_have_levels", may_have_levels)
      .def("code_levels", codes_by_feature)
      .def("__getstate__",
           [](ForeignCategories& categories) {
             Archive archive;
             archive(categories);
             return nb::bytes(archive.bytes().data(), archive.bytes().size());
           })
      .def("__setstate__", [](ForeignCategories& categories, const nb::bytes& bytes) {
        Archive archive({bytes.c_str(), bytes.size()});
        ForeignCategories read;
        archive(read);
        std::construct_at(&categories, std::move(read));
      });
  nb::class_<ForeignModel>(module, "ForeignModel")
      .def_ro("forest", &ForeignModel::forest)
      .def_ro("names", &ForeignModel::names)
      .def_ro("categories", &ForeignModel::categories)
      .def_ro("is_plain_regression", &ForeignModel::is_plain_regression);
  module.def("read_xgboost", [](const nb::bytes& bytes, bool stops_at_best) {
    return read_xgboost({bytes.c_str(), bytes.size()}, {.is_binary = true, .stops_at_best = stops_at_best});
  });
  module.def("read_lightgbm", [](const std::string& text) { return read_lightgbm(text); });
  module.def("empty_forest", [](std::size_t features, std::size_t classes, std::vector<double> base, double divisor) {
    return Forest{features, classes, {}, std::move(base), divisor};
  });
  module.def("add_trees", add_trees);
  module.def("largest_sum", largest_sum);
  module.def("with_covers_of", [](const Forest& forest, const Grid& rows, int threads) {
    Forest counted;
    run(threads, rows.shape(0) * forest.trees.size(),
        [&](const Job& job) { counted = with_covers_of(forest, to_matrix(rows), job); });
    return counted;
  });
  nb::class_<PathExplainer>(module, "PathExplainer")
      .def(
          "__init__",
          [](PathExplainer* self, const Forest& forest, int threads) {
            run(threads, kMuchWork, [&](const Job& job) { std::construct_at(self, forest, job); });
          },
          nb::keep_alive<1, 2>())
      .def("shap", [](const PathExplainer& self, const Grid& x, std::size_t outputs, int threads) {
        Reals values(x.size() * outputs);
        run(threads, kMuchWork,
            [&](const Job& job) { self.shap_values(to_matrix(x), {values.writable(), values.size()}, job); });
        return to_python(std::move(values));
      });
  module.def("expected_values", expected_values);
  module.def("shap", shap, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("probability_shap", [](const Forest& forest, const Grid& x, const Grid& background, int threads) {
    Reals values(x.size());
    run(threads, kMuchWork, [&](const Job& job) {
      probability_shap(forest, to_matrix(x), to_matrix(background), {values.writable(), values.size()}, job);
    });
    return to_python(std::move(values));
  });
  module.def("permutation_losses", losses_of);
}

}  // namespace tamis::python
