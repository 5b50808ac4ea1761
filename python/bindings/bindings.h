// What the files of the module tamis._core share. Its interface is private: the Python package is the public one.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <functional>

#include "tamis/base/job.h"
#include "tamis/models/validation/folds.h"
#include "tamis/table/matrix.h"
#include "tamis/table/source.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {
struct Recipe;
struct Settings;
}  // namespace tamis

namespace tamis::python {

namespace nb = nanobind;

template <class T>
using Array = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
Buffer<T> share(const Array<T>& array) {
  return {{array.data(), array.size()}, std::make_shared<Array<T>>(array)};
}

using Vector = Array<double>;
using Grid = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

// Runs `work` without the GIL, and stops it on Ctrl-C. Work on few `cells` keeps the GIL, and wakes no thread.
void run(int threads, std::size_t cells, const std::function<void(const Job&)>& work);

struct SharedRecipe {
  std::shared_ptr<const Recipe> recipe;
};

inline constexpr std::size_t kMuchWork = 1'000'000;

inline std::span<const double> span_of(const Vector& vector) { return {vector.data(), vector.size()}; }

// A view of an array whose strides are not negative.
Matrix to_matrix(const Grid& grid);

// A SciPy matrix in CSR or CSC form.
struct Sparse {
  SparseLines lines;
  bool is_by_rows = false;

  SparseLines rows() const { return is_by_rows ? lines : lines.transposed(); }
  SparseLines columns() const { return is_by_rows ? lines.transposed() : lines; }
  SparseMatrix matrix() const { return {rows(), columns()}; }
};

using Cells = std::variant<Sparse, Grid>;

// Those that are stored.
std::size_t count_of(const Cells& cells);

inline std::span<const double> span_of(const std::optional<Vector>& vector) {
  return vector ? span_of(*vector) : std::span<const double>();
}

// A list of objects as a column: numbers and None as numbers, and anything else as the cells of a file.
Column from_values(const nb::list& values);

// `columns` is a two-dimensional array, a sparse matrix, or a list whose items are arrays of float64, int64 or bool,
// objects that speak the Arrow PyCapsule interface, lists of objects, or tuples for times and levels. None stands for a
// column that is not needed. Memory is shared where its layout allows.
Batch to_batch(nb::handle columns, std::size_t rows, int threads);

template <class Owner>
nb::capsule capsule_of(std::unique_ptr<Owner> owner) {
  return {owner.release(),
          [](void* held) noexcept { const std::unique_ptr<Owner> released(static_cast<Owner*>(held)); }};
}

// The buffer must be one of our own.
template <class T>
nb::object to_array(Buffer<T> values, std::initializer_list<std::size_t> shape) {
  T* data = values.writable();
  return nb::ndarray<nb::numpy, T, nb::f_contig>(data, shape,
                                                 capsule_of(std::make_unique<Buffer<T>>(std::move(values))))
      .cast();
}

// The block of reals as a matrix, and a list of (position, column) for the others. For a caller whose tables
// never change, all the reals come as SharedReals, which may be its own memory.
nb::tuple to_python(const Collected& collected, bool may_share = false);
nb::object to_python(Dense dense);
// The buffer must be one of our own.
nb::object to_python(Reals values);

// A copy, as an array, a tuple for times or fixed levels, a list of truths, or a `TextColumn`.
nb::object to_python(const Column& column);
// Of the Arrow PyCapsule interface.
nb::tuple to_capsules(const Column& column);
nb::tuple to_capsules(const std::vector<std::string>& names, std::span<const Column> columns);

// A file with the keywords for reading it, or a table in memory.
struct Input {
  std::shared_ptr<Source> source;
  std::string name;       // For messages. It is empty unless it is a file's.
  std::size_t cells = 0;  // About.

  // Runs `work` as `run` does, and names the file in any complaint about the data.
  void run(int threads, const std::function<void(const Job&)>& work) const;
};

template <class T>
void take_word(const nb::dict& given, const char* keyword, T& place) {
  if (given.contains(keyword)) place = nb::cast<T>(given[keyword]);
}

// From pairs of arrays of rows.
std::vector<Split> to_splits(const nb::list& pairs);

void bind_matrix_steps(nb::module_& module);
void bind_columns(nb::module_& module);
void bind_deployment(nb::module_& module);
void bind_images(nb::module_& module);
void bind_files(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_records(nb::module_& module);
void bind_linear(nb::module_& module);
void bind_select(nb::module_& module);
void bind_explain(nb::module_& module);
void bind_measures(nb::module_& module);
void bind_forest(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_remote(nb::module_& module);
void bind_text(nb::module_& module);
void bind_recipe(nb::module_& module);

// From a dict whose keys are the declared keywords.
Settings to_settings(const nb::dict& given);

// keep="rooms" for --keep rooms.
std::string as_keyword(const Hint& hint);

// A JSON list, as report.json has them.
std::string findings_json(const Findings& findings);

}  // namespace tamis::python
