// Columns from Python objects, and back.
#include <deque>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/table/arrow_c.h"
#include "tamis/table/levels.h"

namespace tamis::python {
namespace {

template <class T>
using Array = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
Buffer<T> share(const Array<T>& array) {
  return {{array.data(), array.size()}, std::make_shared<Array<T>>(array)};
}

Column from_capsules(nb::handle object) {
  if (!nb::hasattr(object, "__arrow_c_array__")) {
    const nb::object capsule = object.attr("__arrow_c_stream__")();
    return import_column(*static_cast<ArrowArrayStream*>(nb::borrow<nb::capsule>(capsule).data("arrow_array_stream")));
  }
  const nb::object capsules = object.attr("__arrow_c_array__")();
  auto* given = static_cast<ArrowArray*>(nb::cast<nb::capsule>(capsules[1]).data("arrow_array"));
  const auto array = make_arrow<ArrowArray>();
  *array = std::exchange(*given, {});
  return import_column(*static_cast<ArrowSchema*>(nb::cast<nb::capsule>(capsules[0]).data("arrow_schema")), array);
}

template <class CodeAt>
Levels truth_levels(std::size_t rows, const CodeAt& code_at) {
  static constexpr std::array<std::string_view, 2> kTruths = {"false", "true"};
  return {Buffer<std::int32_t>::generate(rows, code_at), Texts(kTruths, nullptr), true};
}

// Objects other than text are spelt as Python spells them, and then typed like the cells of a file.
Column from_objects(const nb::list& objects) {
  std::vector<std::string_view> texts;
  std::deque<std::string> spelt;
  std::size_t truths = 0;
  texts.reserve(objects.size());
  for (const nb::handle object : objects) {
    if (object.is_none()) {
      texts.emplace_back();
    } else if (nb::isinstance<nb::str>(object)) {
      Py_ssize_t size = 0;
      const char* bytes = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
      if (bytes == nullptr) throw nb::python_error();
      texts.emplace_back(bytes, static_cast<std::size_t>(size));
    } else if (nb::hasattr(object, "__len__")) {
      return Opaque{objects.size(), nb::inst_name(object).c_str()};
    } else {
      std::string& text = spelt.emplace_back(nb::str(object).c_str());
      truths += text == "True" || text == "False" ? 1 : 0;
      if (text == "nan" || text == "<NA>" || text == "NaT") {
        texts.emplace_back();
        continue;
      }
      // 1.125 could have a thousands separator, and 1.1250 cannot.
      if (text.size() > 4 && text[text.size() - 4] == '.' && nb::isinstance<nb::float_>(object)) text += '0';
      if (text.ends_with(".0") && nb::isinstance<nb::float_>(object)) text.resize(text.size() - 2);
      texts.emplace_back(text == "-0" ? std::string_view("0") : text);
    }
  }
  if (truths == 0 || std::cmp_not_equal(truths + static_cast<std::size_t>(std::ranges::count(texts, "")), texts.size()))
    return own_texts(texts);
  return truth_levels(texts.size(), [&](std::size_t row) {
    return texts[row].empty() ? kLevelGap : texts[row] == "True" ? 1 : 0;
  });
}

Column from_tuple(const nb::tuple& parts) {
  if (!nb::isinstance<nb::list>(parts[1])) {
    const bool is_utc = nb::cast<bool>(parts[2]);
    return Times{share(nb::cast<Array<std::int64_t>>(parts[0])), nb::cast<std::int64_t>(parts[1]),
                 is_utc ? Clock::utc : Clock::local};
  }
  const auto codes = nb::cast<Array<std::int32_t>>(parts[0]);
  const Column names = from_objects(nb::cast<nb::list>(parts[1]));
  if (const auto* opaque = std::get_if<Opaque>(&names)) return Opaque{codes.size(), opaque->type};
  if (const auto* truths = std::get_if<Levels>(&names)) {
    return truth_levels(codes.size(), [&](std::size_t row) {
      return codes(row) < 0 ? kLevelGap : truths->codes[static_cast<std::size_t>(codes(row))];
    });
  }
  return Levels{share(codes), std::get<Texts>(names), false, parts.size() > 2 && nb::cast<bool>(parts[2])};
}

Column to_column(nb::handle object, std::size_t rows) {
  if (object.is_none()) return Opaque{rows, "unread"};
  if (nb::isinstance<nb::list>(object)) return from_objects(nb::borrow<nb::list>(object));
  if (nb::isinstance<nb::tuple>(object)) return from_tuple(nb::borrow<nb::tuple>(object));
  if (!PyObject_CheckBuffer(object.ptr())) return from_capsules(object);
  const auto array = nb::cast<nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>>(object);
  if (array.dtype() == nb::dtype<double>()) return share(Array<double>(array));
  if (array.dtype() == nb::dtype<std::int64_t>()) return share(Array<std::int64_t>(array));
  const auto truths = nb::cast<Array<bool>>(object);
  return truth_levels(truths.size(), [&](std::size_t row) { return truths(row) ? 1 : 0; });
}

Batch from_grid(const Grid& grid, int threads) {
  constexpr std::size_t kBlock = 512;
  const Matrix matrix = to_matrix(grid);
  Batch batch{.rows = matrix.rows};
  if (matrix.stride == 1 || matrix.rows == 1) {
    const auto owner = std::make_shared<Grid>(grid);
    for (std::size_t j = 0; j < matrix.width(); ++j) batch.columns.emplace_back(Reals(matrix.column(j), owner));
    return batch;
  }
  Reals block(grid.size());
  run(threads, grid.size() / 100, [&](const Job& job) {
    job.for_each((matrix.rows + kBlock - 1) / kBlock, [&](std::size_t part) {
      for (std::size_t j = 0; j < matrix.width(); ++j) {
        double* out = block.writable() + j * matrix.rows;
        for (std::size_t row = part * kBlock; row < std::min(matrix.rows, (part + 1) * kBlock); ++row)
          out[row] = matrix(row, j);
      }
    });
  });
  for (std::size_t j = 0; j < matrix.width(); ++j)
    batch.columns.emplace_back(block.slice(j * matrix.rows, matrix.rows));
  return batch;
}

// A copy, since the column may be a view of the caller's own memory.
nb::object column_to_python(const Column& column) {
  const std::size_t rows = size(column);
  if (std::holds_alternative<Opaque>(column)) return nb::none();
  if (const auto* times = std::get_if<Times>(&column)) {
    return nb::make_tuple(to_array(Integers::copy_of(times->ticks), {rows}), times->ticks_per_second);
  }
  if (const auto* integers = std::get_if<Integers>(&column); integers != nullptr && count_gaps(column) == 0) {
    return to_array(Integers::copy_of(*integers), {rows});
  }
  if (std::holds_alternative<Reals>(column) || std::holds_alternative<Integers>(column))
    return to_array(Reals::copy_of(to_reals(column)), {rows});
  const Levels levels = to_levels(column);
  std::vector<nb::object> names(levels.names.size());
  nb::list cells;
  for (std::size_t row = 0; row < rows; ++row) {
    if (levels.codes[row] == kLevelGap) {
      cells.append(nb::none());
      continue;
    }
    nb::object& name = names[static_cast<std::size_t>(levels.codes[row])];
    if (!name.is_valid()) name = levels.boolean ? nb::cast(levels[row] == "true") : nb::cast(levels[row]);
    cells.append(name);
  }
  return cells;
}

}  // namespace

Matrix to_matrix(const Grid& grid) {
  Matrix matrix{.rows = grid.shape(0), .stride = static_cast<std::size_t>(grid.stride(0))};
  for (std::size_t j = 0; j < grid.shape(1); ++j)
    matrix.columns.push_back(grid.data() + static_cast<std::int64_t>(j) * grid.stride(1));
  return matrix;
}

Batch to_batch(nb::handle columns, std::size_t rows, int threads) {
  if (!nb::isinstance<nb::list>(columns)) return from_grid(nb::cast<Grid>(columns), threads);
  Batch batch{.rows = rows};
  for (const nb::handle object : columns) {
    batch.columns.push_back(to_column(object, rows));
    if (size(batch.columns.back()) != rows)
      fail("a column has {} rows, and the table has {}", size(batch.columns.back()), rows);
  }
  return batch;
}

nb::tuple to_python(const Collected& collected) {
  nb::list others;
  for (const auto& [position, column] : collected.others)
    others.append(nb::make_tuple(position, column_to_python(column)));
  return nb::make_tuple(to_array(collected.block, {collected.rows, collected.reals.size()}), others);
}

nb::object to_python(Reals values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

nb::object to_python(Dense dense) {
  const auto owner = std::make_shared<Dense>(std::move(dense));
  return to_array(Reals(owner->values(), owner), {owner->rows(), owner->width()});
}

}  // namespace tamis::python
