// Reading files, and profiles.
#include <nanobind/stl/filesystem.h>
#include <nlohmann/json.hpp>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/evaluate/profile.h"
#include "tamis/infer/table.h"
#include "tamis/io/read_words.h"
#include "tamis/recipe/plan.h"
#include "tamis/report/terminal/profile_summary.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis::python {
namespace {

using Path = std::filesystem::path;

// A column of a file, for any library to take.
struct FileColumn {
  Column cells;
};

// Such columns, which leave as one Arrow array of structs.
struct FileTable {
  std::vector<std::string> names;
  std::vector<Column> columns;
};

// As `to_python`, but whole numbers with gaps are a list if a double could not hold them.
nb::object values_of(const FileColumn& column) {
  const auto* integers = std::get_if<Integers>(&column.cells);
  const auto is_long = [](std::int64_t value) {
    return value != kIntegerGap && std::abs(value) > std::int64_t{1} << 53U;
  };
  if (integers == nullptr || count_gaps(column.cells) == 0 || std::ranges::none_of(*integers, is_long))
    return to_python(column.cells);
  nb::list values;
  for (const std::int64_t value : *integers) value == kIntegerGap ? values.append(nb::none()) : values.append(value);
  return values;
}

Input open_input(const Path& path, const nb::dict& given, int threads) {
  ReadWords words;
  take_word(given, "encoding", words.encoding), take_word(given, "separator", words.separator),
      take_word(given, "sheet", words.sheet);
  take_word(given, "no_header", words.no_header), take_word(given, "names", words.names),
      take_word(given, "header_row", words.header_row);
  take_word(given, "first_row", words.first_row), take_word(given, "last_row", words.last_row),
      take_word(given, "quotes", words.quotes);
  take_word(given, "bad_rows", words.bad_rows);
  ReadOptions options = parse_reading(words);
  Input input{.name = path.string(), .cells = kMuchWork};
  input.run(threads, [&](const Job& job) {
    options.job = Job(threads);
    job.begin("Reading");
    input.source = open_table(path, options);
  });
  return input;
}

Input input_of(const std::vector<std::string>& names, nb::handle columns, std::size_t rows) {
  return {.source = std::make_shared<MemorySource>(names, to_batch(columns, rows, 0), std::max<std::size_t>(rows, 1)),
          .cells = rows * names.size()};
}

// Cells that all say true or false, in any case, as truth values.
Column with_truths(Column column) {
  auto* levels = std::get_if<Levels>(&column);
  if (levels == nullptr || levels->names.size() > 8 || count_gaps(column) == size(column)) return column;
  std::vector<std::string> names(levels->names.size());
  std::ranges::transform(levels->names, names.begin(), fold);
  if (!std::ranges::all_of(names,
                           [](const std::string& name) { return name == "true" || name == "false" || name.empty(); }))
    return column;
  return Levels{levels->codes, own_texts(std::vector<std::string_view>(names.begin(), names.end())), true};
}

// The names, the columns and the findings.
nb::tuple read_input(const Input& input, const nb::dict& settings, int threads) {
  const TypingOptions typing = parse_typing(to_settings(settings).typing);
  Table table;
  input.run(threads, [&](const Job& job) {
    table = read_table(*input.source, typing, job, {}, kAnyMemory);
    remove_unread(table);
  });
  std::vector<FileColumn> columns;
  for (Column& column : table.rows.columns) columns.push_back({with_truths(std::move(column))});
  return nb::make_tuple(table.schema.names(), std::move(columns), findings_json(table.findings));
}

// Its data with the charts, and its summary.
nb::tuple profile_input(const Input& input, const nb::dict& given, const std::string& title, int threads) {
  const Settings settings = to_settings(given);
  Profile profile;
  std::string json;
  input.run(threads, [&](const Job& job) {
    profile = make_profile(*input.source, parse_typing(settings.typing), settings.keep_codes, title, job);
    json = profile_json(profile, true, job, as_keyword);
  });
  return nb::make_tuple(json, profile_summary(profile, 110, as_keyword));
}

}  // namespace

void Input::run(int threads, const std::function<void(const Job&)>& work) const {
  python::run(threads, cells, [&](const Job& job) { name.empty() ? work(job) : within(name, [&] { work(job); }); });
}

void bind_files(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def_static("of_file", open_input)
      .def_static("of_table", input_of)
      .def_prop_ro("names", [](const Input& self) { return self.source->names(); })
      .def("read", read_input)
      .def("profile", profile_input);
  nb::class_<FileColumn>(module, "FileColumn")
      .def("__init__", [](FileColumn* self, const nb::list& values) { std::construct_at(self, from_values(values)); })
      .def("values", values_of)
      .def_prop_ro("clock",
                   [](const FileColumn& self) {
                     const auto* times = std::get_if<Times>(&self.cells);
                     return times == nullptr ? "" : kClockNames[static_cast<std::size_t>(times->clock)];
                   })
      .def_prop_ro("unread_type",
                   [](const FileColumn& self) {
                     const auto* opaque = std::get_if<Opaque>(&self.cells);
                     return opaque == nullptr ? std::nullopt : std::optional(opaque->type);
                   })
      .def(
          "__arrow_c_array__",
          [](const FileColumn& self, nb::handle /*requested_schema*/) { return to_capsules(self.cells); },
          nb::arg("requested_schema").none() = nb::none());
  nb::class_<FileTable>(module, "FileTable")
      .def("__init__",
           [](FileTable* self, std::vector<std::string> names, const std::vector<FileColumn>& columns) {
             std::ranges::transform(columns, std::back_inserter(std::construct_at(self, std::move(names))->columns),
                                    &FileColumn::cells);
           })
      .def(
          "__arrow_c_array__",
          [](const FileTable& self, nb::handle /*requested_schema*/) { return to_capsules(self.names, self.columns); },
          nb::arg("requested_schema").none() = nb::none());
  module.def("columnar_format", [](const Path& path) {
    return format_of(path) == Format::parquet ? "Parquet" : format_of(path) == Format::arrow ? "Arrow" : "";
  });
}

}  // namespace tamis::python
