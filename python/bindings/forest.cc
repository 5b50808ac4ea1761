#include "tamis/models/forest.h"

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/explain/gini.h"

namespace tamis::python {
namespace {

std::span<const double> span_of(const Vector& vector) { return {vector.data(), vector.size()}; }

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
  nb::enum_<Criterion>(module, "Criterion").value("gini", Criterion::gini).value("entropy", Criterion::entropy);

  nb::class_<TreeOptions>(module, "TreeOptions")
      .def(nb::init<>())
      .def_rw("criterion", &TreeOptions::criterion)
      .def_rw("max_depth", &TreeOptions::max_depth)
      .def_rw("min_samples_split", &TreeOptions::min_samples_split)
      .def_rw("min_samples_leaf", &TreeOptions::min_samples_leaf)
      .def_rw("max_features", &TreeOptions::max_features);

  nb::class_<ForestOptions>(module, "ForestOptions")
      .def(nb::init<>())
      .def_rw("tree", &ForestOptions::tree)
      .def_rw("trees", &ForestOptions::trees)
      .def_rw("bootstrap", &ForestOptions::bootstrap)
      .def_rw("draws", &ForestOptions::draws)
      .def_rw("seed", &ForestOptions::seed);

  nb::class_<Forest>(module, "Forest")
      .def("predict",
           [](const Forest& forest, const Grid& x, int threads) {
             Dense out;
             run(threads, x.shape(0) * forest.trees.size(),
                 [&](const Job& job) { out = predict(forest, to_matrix(x), job); });
             return to_python(std::move(out));
           })
      .def("gini_importance", gini_importance)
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
