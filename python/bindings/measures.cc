// Entropy and mutual information, and categories as codes.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/infer/names.h"
#include "tamis/models/dataset.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/information.h"
#include "tamis/table/levels.h"

namespace tamis::python {

void bind_measures(nb::module_& module) {
  module.def("sorted_levels", [](nb::handle column, std::size_t rows) {
    return sorted_levels(to_batch(column, rows, 1).columns.at(0));
  });
  module.def("level_codes",
             [](nb::handle column, std::size_t rows, const std::vector<std::string>& levels, double unseen) {
               return to_python(level_codes(to_batch(column, rows, 1).columns.at(0), levels, unseen));
             });

  module.def("as_numbers", [](nb::handle cells, std::size_t rows) {
    return to_python(Reals::copy_of(as_one_number(to_batch(cells, rows, 1).columns.at(0))));
  });

  // Of one column or two: H(x), H(x, y), H(y | x), I(x; y) and the Gini index of x.
  module.def("entropies", [](nb::handle columns, std::size_t rows) {
    const Batch batch = to_batch(columns, rows, 1);
    Entropies found;
    double gini = 0;
    run(1, rows / 10, [&](const Job&) {
      const Codes x = codes_of(batch.columns.at(0));
      found = batch.columns.size() == 1 ? Entropies{.x = entropy_of(x.counts)}
                                        : entropies_of(x, codes_of(batch.columns[1]));
      gini = gini_of(x.counts);
    });
    return std::vector{found.x, found.joint, found.y_given_x(), found.mutual(), gini};
  });

  module.def("mutual_information", [](nb::handle x, const std::vector<bool>& discrete, const Vector& y,
                                      bool has_classes, std::size_t neighbours, std::uint64_t seed, int threads) {
    std::vector<Variable> columns;
    for (const Column& column : to_batch(x, y.size(), threads).columns)
      columns.push_back({std::get<Reals>(column), discrete.at(columns.size())});
    std::vector<double> scores;
    run(threads, y.size() * columns.size(), [&](const Job& job) {
      scores = mutual_information(columns, {Reals(span_of(y), nullptr), has_classes}, {neighbours, seed}, job);
    });
    return scores;
  });
}

}  // namespace tamis::python
