// Parquet and Arrow files, which the user's own pyarrow reads.
#include "tamis/io/columnar_source.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/io/header_names.h"
#include "tamis/io/periods.h"

namespace tamis::python {
namespace {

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
