// Sparse matrices from SciPy, and numbers in single precision.
#include <algorithm>

#include "bindings.h"

namespace tamis::python {
namespace {

// In the order in which the cells lie.
template <class From, class To>
nb::object converted(const nb::ndarray<const From, nb::any_contig, nb::device::cpu>& array) {
  constexpr std::size_t kBlock = 65'536;
  Buffer<To> out(array.size());
  run(0, array.size() / 100, [&](const Job& job) {
    job.for_each((array.size() + kBlock - 1) / kBlock, [&](std::size_t index) {
      const std::span part(array.data() + index * kBlock, std::min(kBlock, array.size() - index * kBlock));
      std::ranges::transform(part, out.writable() + index * kBlock, [](From value) { return static_cast<To>(value); });
    });
  });
  return to_array(std::move(out), {array.size()});
}

}  // namespace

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
  module.def("to_doubles", converted<float, double>, nb::arg().noconvert());
  module.def("to_floats", converted<double, float>, nb::arg().noconvert());
}

}  // namespace tamis::python
