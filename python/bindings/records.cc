// Rows as dicts, as a web service receives them.
#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"
#include "transformer.h"

namespace tamis::python {
namespace {

nb::handle value_in(nb::handle record, nb::handle key, std::size_t row) {
  if (!nb::isinstance<nb::dict>(record)) throw nb::type_error("each row must be a dict");
  PyObject* value = PyDict_GetItemWithError(record.ptr(), key.ptr());
  if (value == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (value == nullptr)
    fail("row {} lacks the column {}. For a gap, give None", row + 1, in_quotes(nb::str(key).c_str()));
  return value;
}

// The usual cells of one row are taken where they lie, and `number` holds one.
Column column_of(const nb::list& records, nb::handle key, double& number, std::string_view& text) {
  if (records.size() == 1) {
    const nb::handle value = value_in(records[0], key, 0);
    if (nb::isinstance<nb::float_>(value)) return Reals({&(number = nb::cast<double>(value)), 1}, nullptr);
    if (nb::isinstance<nb::str>(value) && nb::try_cast(value, text)) return Texts({&text, 1}, nullptr);
  }
  nb::list values;
  for (std::size_t row = 0; const nb::handle record : records) values.append(value_in(record, key, row++));
  return from_values(values);
}

nb::object cell_of(const Column& column, std::size_t row) {
  if (const auto* reals = std::get_if<Reals>(&column)) return nb::float_((*reals)[row]);
  if (is_gap(column, row) || std::holds_alternative<Opaque>(column)) return nb::none();
  if (const auto* integers = std::get_if<Integers>(&column)) return nb::int_((*integers)[row]);
  std::string text;
  append_cell(column, row, text);
  const auto* levels = std::get_if<Levels>(&column);
  return levels != nullptr && levels->boolean ? nb::cast(text == "true") : nb::cast(text);
}

// `keys` are those that the transformer was matched to. `passed` has the key of each output that is copied, or None.
nb::tuple transform_records(const Transformer& transformer, const nb::list& records, const nb::tuple& keys,
                            const nb::tuple& outputs, const nb::tuple& passed, const History* history) {
  Batch batch{.rows = records.size(), .columns = std::vector<Column>(keys.size(), Opaque{records.size(), "unread"})};
  std::vector<std::pair<double, std::string_view>> room(keys.size());
  for (const std::size_t j : transformer.applier.positions())
    batch.columns[j] = column_of(records, keys[j], room[j].first, room[j].second);
  Tally tally;
  const Applier& applier = transformer.applier;
  if (history == nullptr) {
    batch = applier.apply(batch, tally);
  } else {
    batch = applier.read(batch, tally);
    applier.check_spelling(tally);
    batch = applier.finish_after(history->rows, std::move(batch), tally, Job(1));
  }
  nb::list results;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const nb::dict result;
    for (std::size_t j = 0; j < outputs.size(); ++j)
      result[outputs[j]] =
          passed[j].is_none() ? cell_of(batch.columns[j], row) : nb::borrow(value_in(records[row], passed[j], row));
    results.append(result);
  }
  const bool is_usual = std::ranges::all_of(tally.counts, [](const CellCounter& own) { return own.count == 0; });
  return with_findings(results, is_usual ? Findings() : transformer.applier.describe(tally));
}

}  // namespace

void bind_records(nb::module_& module) {
  module.def("transform_records", transform_records, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
}

}  // namespace tamis::python
