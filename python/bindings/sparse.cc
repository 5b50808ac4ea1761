// Sparse matrices from SciPy.
#include "bindings.h"

namespace tamis::python {

std::size_t count_of(const Cells& cells) {
  return std::visit(Overload{[](const Grid& grid) { return grid.size(); },
                             [](const Sparse& sparse) { return sparse.lines.values.size() + sparse.lines.count(); }},
                    cells);
}

void bind_sparse(nb::module_& module) {
  nb::class_<Sparse>(module, "Sparse")
      .def("__init__", [](Sparse* self, const Array<double>& values, const Array<std::uint32_t>& places,
                          const Array<std::int64_t>& starts, std::size_t length, bool is_by_rows) {
        Sparse sparse{{length, share(starts), share(places), share(values)}, is_by_rows};
        sparse.lines.check();
        std::construct_at(self, std::move(sparse));
      });
}

}  // namespace tamis::python
