// Reading files, and profiles.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nlohmann/json.hpp>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/evaluate/profile.h"
#include "tamis/image/conversion.h"
#include "tamis/infer/table.h"
#include "tamis/io/columnar_source.h"
#include "tamis/io/csv/layout.h"
#include "tamis/io/periods.h"
#include "tamis/io/read_words.h"
#include "tamis/recipe/plan.h"
#include "tamis/report/terminal/profile_summary.h"

namespace tamis::python {
namespace {

using Path = std::filesystem::path;

// A column of a file, for any library to take.
struct FileColumn {
  Column cells;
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

template <class T>
void take_word(const nb::dict& given, const char* keyword, T& place) {
  if (given.contains(keyword)) place = nb::cast<T>(given[keyword]);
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

// The names, the columns and the findings.
nb::tuple read_input(const Input& input, const nb::dict& settings, int threads) {
  const TypingOptions typing = parse_typing(to_settings(settings).typing);
  Table table;
  input.run(threads, [&](const Job& job) {
    table = read_table(*input.source, typing, job, {}, kAnyMemory);
    remove_unread(table);
  });
  std::vector<FileColumn> columns;
  for (Column& column : table.rows.columns) columns.push_back({std::move(column)});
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

std::string convert_images(const Path& input, const Path& output, const nb::dict& given, int threads) {
  PictureWords words;
  take_word(given, "box", words.box), take_word(given, "fit", words.fit), take_word(given, "crop", words.crop),
      take_word(given, "focus", words.focus);
  take_word(given, "background", words.background), take_word(given, "format", words.format),
      take_word(given, "max_bytes", words.most_bytes);
  take_word(given, "max_pixels", words.most_pixels), take_word(given, "pad", words.options.pad),
      take_word(given, "grey", words.options.grey);
  take_word(given, "quality", words.options.quality);
  Outputs outputs;
  Conversion found;
  run(threads, kMuchWork, [&](const Job& job) { found = convert_folder(input, output, words, outputs, job); });
  found.check();
  return found.json().dump();
}

// A table that pyarrow has read.
class ColumnarSource final : public Source {
 public:
  ColumnarSource(const std::vector<std::string>& names, Batch rows, std::string format)
      : rows_(distinct_names(names, findings_), std::move(rows), kAnyMemory), format_(std::move(format)) {}

  const std::vector<std::string>& names() const override { return rows_.names(); }
  void rewind() override { rows_.rewind(); }
  Piece next() override { return rows_.next(); }
  double share_fetched() const override { return rows_.share_fetched(); }
  bool is_read() const override { return false; }
  Dialect dialect() const override { return {.format = format_}; }
  Findings findings() const override { return findings_; }

 private:
  Findings findings_;
  MemorySource rows_;
  std::string format_;
};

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
  module.def("columnar_format", [](const Path& path) {
    return format_of(path) == Format::parquet ? "Parquet" : format_of(path) == Format::arrow ? "Arrow" : "";
  });
  module.def("convert_images", convert_images);
}

}  // namespace tamis::python

std::unique_ptr<tamis::Source> tamis::open_columnar_source(const std::filesystem::path& path, Format format) {
  namespace nb = nanobind;
  const nb::gil_scoped_acquire acquired;
  const std::string name = format == Format::parquet ? "Parquet" : "Arrow";
  const nb::object read = nb::module_::import_("tamis._columnar").attr("read_for_core")(path, name);
  if (nb::isinstance<nb::str>(read)) fail("{}", nb::cast<std::string>(read));
  Batch rows = python::to_batch(read[1], nb::cast<std::size_t>(read[2]), 0);
  for (const auto& [j, frequency] : nb::cast<std::map<std::size_t, std::string>>(read[3]))
    rows.columns[j] = period_starts(std::get<Integers>(rows.columns[j]), frequency);
  return std::make_unique<python::ColumnarSource>(nb::cast<std::vector<std::string>>(read[0]), std::move(rows), name);
}
