// Columns from Python objects, and back.
#include <deque>
#include <map>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/linalg/panel.h"
#include "tamis/table/arrow_c.h"
#include "tamis/table/levels.h"

namespace tamis::python {
namespace {

template <class Struct>
std::shared_ptr<Struct> take_capsule(nb::handle capsule, const char* name) {
  const auto taken = make_arrow<Struct>();
  *taken = std::exchange(*static_cast<Struct*>(nb::borrow<nb::capsule>(capsule).data(name)), {});
  return taken;
}

std::shared_ptr<ArrowArrayStream> take_stream(nb::handle object) {
  return take_capsule<ArrowArrayStream>(object.attr("__arrow_c_stream__")(), "arrow_array_stream");
}

bool is_arrow(nb::handle object) {
  return !object.is_none() && !nb::isinstance<nb::list>(object) && !nb::isinstance<nb::tuple>(object) &&
         PyObject_CheckBuffer(object.ptr()) == 0;
}

// The capsules are taken now. The result does the rest, and needs no GIL.
std::function<Column()> from_capsules(nb::handle object) {
  if (nb::hasattr(object, "__arrow_c_stream__"))
    return [stream = take_stream(object)] { return import_column(*stream); };
  const nb::object capsules = object.attr("__arrow_c_array__")();
  return [schema = take_capsule<ArrowSchema>(capsules[0], "arrow_schema"),
          array = take_capsule<ArrowArray>(capsules[1], "arrow_array")] { return import_column(*schema, array); };
}

template <class CodeAt>
Levels truth_levels(std::size_t rows, const CodeAt& code_at) {
  static constexpr std::array<std::string_view, 2> kTruths = {"false", "true"};
  return {Buffer<std::int32_t>::generate(rows, code_at), Texts(kTruths, nullptr), true};
}

// What a typed column would hold for NumPy's scalars and for durations.
nb::object plain_value(nb::handle object) {
  PyObject* own = object.ptr();  // NOLINT(misc-const-correctness): the stable interface takes no const.
  const bool is_plain = PyFloat_CheckExact(own) != 0 || PyLong_CheckExact(own) != 0 || PyBool_Check(own) != 0;
  return is_plain || object.is_none() || nb::isinstance<nb::str>(object)
             ? nb::borrow(object)
             : nb::module_::import_("tamis._columns").attr("plain_value")(object);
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
      const nb::object value = plain_value(object);
      std::string& text = spelt.emplace_back(nb::str(value).c_str());
      truths += text == "True" || text == "False" ? 1 : 0;
      if (text == "nan" || text == "<NA>" || text == "NaT") {
        texts.emplace_back();
        continue;
      }
      // 1.125 could have a thousands separator, and 1.1250 cannot.
      if (text.size() > 4 && text[text.size() - 4] == '.' && nb::isinstance<nb::float_>(value)) text += '0';
      if (text.ends_with(".0") && nb::isinstance<nb::float_>(value)) text.resize(text.size() - 2);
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
    const auto zone = parts[2].is_none() ? nullptr : std::make_shared<std::string>(nb::cast<std::string>(parts[2]));
    return Times{share(nb::cast<Array<std::int64_t>>(parts[0])), nb::cast<std::int64_t>(parts[1]),
                 zone ? Clock::utc : Clock::local, zone};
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
  const auto array = nb::cast<nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>>(object);
  if (array.dtype() == nb::dtype<double>()) return share(Array<double>(array));
  if (array.dtype() == nb::dtype<std::int64_t>()) return share(Array<std::int64_t>(array));
  const auto truths = nb::cast<Array<bool>>(object);
  return truth_levels(truths.size(), [&](std::size_t row) { return truths(row) ? 1 : 0; });
}

Batch from_grid(const Grid& grid, int threads) {
  const Matrix matrix = to_matrix(grid);
  Batch batch{.rows = matrix.rows};
  if (matrix.stride == 1 || matrix.rows == 1) {
    const auto owner = std::make_shared<Grid>(grid);
    for (std::size_t j = 0; j < matrix.width(); ++j) batch.columns.emplace_back(Reals(matrix.column(j), owner));
    return batch;
  }
  Reals block(grid.size());
  run(threads, grid.size() / 40,
      [&](const Job& job) { copy_tiles(matrix, {block.writable(), matrix.rows, matrix.width()}, job); });
  for (std::size_t j = 0; j < matrix.width(); ++j)
    batch.columns.emplace_back(block.slice(j * matrix.rows, matrix.rows));
  return batch;
}

Batch from_sparse(const SparseLines& columns) {
  Batch batch{.rows = columns.length};
  for (std::size_t j = 0; j < columns.count(); ++j) {
    const std::size_t count = columns.places_in(j).size();
    batch.columns.emplace_back(SparseReals{batch.rows, columns.places.slice(columns.start(j), count),
                                           columns.values.slice(columns.start(j), count)});
  }
  return batch;
}

// Text that leaves as an Arrow array or as a list, whichever its taker can use.
struct TextColumn {
  Levels levels;
};

nb::list to_list(const Levels& levels) {
  std::vector<nb::object> names(levels.names.size());
  nb::list cells;
  for (std::size_t row = 0; row < levels.codes.size(); ++row) {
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

// Columns of reals that leave as one Arrow array of structs.
struct SharedReals {
  std::vector<Reals> columns;
  std::vector<std::string> names;
};

template <class Export>
nb::tuple capsules_of(const Export& fill) {
  auto schema = std::make_unique<ArrowSchema>();
  auto array = std::make_unique<ArrowArray>();
  fill(*schema, *array);
  const auto capsule = []<class Struct>(std::unique_ptr<Struct> owned, const char* name) {
    return nb::capsule(owned.release(), name, [](void* held) noexcept {
      const std::unique_ptr<Struct> released(static_cast<Struct*>(held));
      if (released->release != nullptr) released->release(released.get());
    });
  };
  return nb::make_tuple(capsule(std::move(schema), "arrow_schema"), capsule(std::move(array), "arrow_array"));
}

}  // namespace

Matrix to_matrix(const Grid& grid) {
  Matrix matrix{.rows = grid.shape(0), .stride = static_cast<std::size_t>(grid.stride(0))};
  for (std::size_t j = 0; j < grid.shape(1); ++j)
    matrix.columns.push_back(grid.data() + static_cast<std::int64_t>(j) * grid.stride(1));
  return matrix;
}

Batch to_batch(nb::handle columns, std::size_t rows, int threads) {
  if (nb::isinstance<Sparse>(columns)) return from_sparse(nb::cast<const Sparse&>(columns).columns());
  if (is_arrow(columns)) return {rows, import_table(*take_stream(columns))};
  if (!nb::isinstance<nb::list>(columns)) return from_grid(nb::cast<Grid>(columns), threads);
  Batch batch{.rows = rows};
  std::vector<std::pair<std::size_t, std::function<Column()>>> imports;
  for (const nb::handle object : columns) {
    if (is_arrow(object)) imports.emplace_back(batch.columns.size(), from_capsules(object));
    batch.columns.push_back(is_arrow(object) ? Column() : to_column(object, rows));
  }
  run(threads, rows * imports.size() / 20, [&](const Job& job) {
    job.for_each(imports.size(), [&](std::size_t i) { batch.columns[imports[i].first] = imports[i].second(); });
  });
  for (const Column& column : batch.columns) {
    if (size(column) != rows) fail("a column has {} rows, and the table has {}", size(column), rows);
  }
  return batch;
}

nb::object to_python(const Column& column) {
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
  if (levels.is_fixed) {
    return nb::make_tuple(to_array(Buffer<std::int32_t>::copy_of(levels.codes), {rows}),
                          std::vector<std::string_view>(levels.names.begin(), levels.names.end()));
  }
  return levels.boolean ? nb::object(to_list(levels)) : nb::cast(TextColumn{levels});
}

nb::tuple to_capsules(const Column& column) {
  return capsules_of([&](auto& schema, auto& array) { export_column(column, schema, array); });
}

nb::tuple to_capsules(const std::vector<std::string>& names, std::span<const Column> columns) {
  return capsules_of([&](auto& schema, auto& array) { export_table(names, columns, schema, array); });
}

Column from_values(const nb::list& values) {
  nb::list objects;
  for (const nb::handle object : values) objects.append(plain_value(object));
  const auto all = [&](const auto& test) { return std::all_of(objects.begin(), objects.end(), test); };
  const auto is_whole = [](nb::handle object) {
    int overflow = 0;
    return object.is_none() || (PyLong_CheckExact(object.ptr()) != 0 &&
                                (PyLong_AsLongLongAndOverflow(object.ptr(), &overflow), overflow == 0));
  };
  if (all(is_whole))
    return Integers::generate(objects.size(), [&](std::size_t row) {
      return objects[row].is_none() ? kIntegerGap : nb::cast<std::int64_t>(objects[row]);
    });
  if (all([&](nb::handle object) { return nb::isinstance<nb::float_>(object) || is_whole(object); }))
    return Reals::generate(objects.size(), [&](std::size_t row) {
      return objects[row].is_none() ? kGap : nb::cast<double>(objects[row]);
    });
  return from_objects(objects);
}

nb::tuple to_python(const Collected& collected, bool may_share) {
  nb::list others;
  std::map<std::size_t, Reals> reals;
  for (const auto& [position, column] : collected.others) {
    const auto* own = may_share ? std::get_if<Reals>(&column) : nullptr;
    own != nullptr ? void(reals[position] = *own) : others.append(nb::make_tuple(position, to_python(column)));
  }
  if (!may_share) return nb::make_tuple(to_array(collected.block, {collected.rows, collected.reals.size()}), others);
  for (std::size_t i = 0; i < collected.reals.size(); ++i)
    reals[collected.reals[i]] = collected.block.slice(i * collected.rows, collected.rows);
  SharedReals shared;
  for (auto& entry : reals) shared.columns.push_back(std::move(entry.second));
  return nb::make_tuple(std::move(shared), others);
}

void bind_columns(nb::module_& module) {
  nb::class_<SharedReals>(module, "SharedReals")
      .def("__init__",
           [](SharedReals* self, const std::vector<Array<double>>& arrays) {
             std::ranges::transform(arrays, std::back_inserter(std::construct_at(self)->columns),
                                    [](const Array<double>& array) { return share(array); });
           })
      .def_rw("names", &SharedReals::names)
      .def(
          "__arrow_c_array__",
          [](const SharedReals& self, nb::handle /*requested_schema*/) {
            return capsules_of(
                [&](auto& schema, auto& array) { export_reals(self.names, self.columns, schema, array); });
          },
          nb::arg("requested_schema").none() = nb::none());
  nb::class_<TextColumn>(module, "TextColumn")
      .def("tolist", [](const TextColumn& self) { return to_list(self.levels); })
      .def(
          "__arrow_c_array__",
          [](const TextColumn& self, nb::handle /*requested_schema*/) { return to_capsules(self.levels); },
          nb::arg("requested_schema").none() = nb::none());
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
