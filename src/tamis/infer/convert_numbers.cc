// Cells to numbers.
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/infer/cell_reader.h"
#include "tamis/infer/evidence.h"
#include "tamis/infer/plain.h"
#include "tamis/infer/units.h"

namespace tamis {
namespace {

// The two things that a number without its column's unit can mean, if that unit multiplies. In a column of percentages,
// 0.5 may be the value itself or lack its sign; in one of 万, 120 may lack its unit or be meant in ones.
struct BareReadings {
  bool as_value;
  bool rescaled;
};

// Which of them are about as large as the training values.
BareReadings plausible_readings(double bare, const Field& field) {
  const auto is_usual = [&](double size) {
    return field.magnitudes && size >= field.magnitudes->min / 2 && size <= field.magnitudes->max * 2;
  };
  const double size = std::abs(bare);
  return {is_usual(size), is_usual(field.unit == "%" ? size / 100 : size / unit_factor(field.unit))};
}

// Text could have had the unit, so it must be beyond doubt.
bool may_lack_unit(double bare, const Field& field) {
  if (bare == 0 || unit_factor(field.unit) == 1) return true;
  const BareReadings readings = plausible_readings(bare, field);
  return readings.as_value && !readings.rescaled && std::ranges::count(field.stray_forms, "unit ") == 0;
}

// A typed column can have no unit, so it holds the values themselves unless their size says otherwise.
void check_scale(const Column& numbers, const CellReader& reader) {
  if (!reader.field.magnitudes) return;
  const Reals values = to_reals(reader.own_gaps.blank(blank_values(numbers, reader.field.gap_codes)));
  for (std::size_t row = 0; row < values.size(); ++row) {
    const BareReadings readings = plausible_readings(values[row], reader.field);
    if (readings.as_value || !readings.rescaled) continue;
    Sighting cell;
    cell.add(fmt::to_string(values[row]), 1, reader.batch, row);
    fail_for_form(reader.field, "unit ", cell);
  }
}

Support support_of(const NumberText& number, char decimal) {
  if (!number.point || !number.comma) return Support::confirms;
  const double own = std::abs(number.with(decimal)->real);
  const double other = std::abs(number.with(decimal == '.' ? ',' : '.')->real);
  return own == other ? Support::none : own > other ? Support::thousands : Support::doubtful;
}

Reading<Number> read_number(std::string_view text, const Field& field) {
  const std::optional<NumberText> number = scan_number(text);
  if (!number) return {};
  const auto& value = number->with(field.decimal);
  if (number->unit != field.unit && !number->unit.empty()) return {.form = "unit " + number->unit};
  if (!value) return {.form = "decimal"};
  if (number->unit != field.unit && !may_lack_unit(value->real, field)) return {.form = "unit "};
  return {.value = value, .support = support_of(*number, field.decimal)};
}

std::optional<Column> read_plain(const Texts& texts, const CellReader& reader) {
  auto plain = unit_factor(reader.field.unit) == 1 ? read_plain_numbers(texts) : std::nullopt;
  if (!plain || (reader.field.decimal != '.' && std::holds_alternative<Reals>(plain->column))) return std::nullopt;
  if (FormCounts* forms = reader.forms) {
    forms->fitting += plain->count;
    forms->confirming += plain->sure_point ? plain->count : 0;
    if (const auto row = plain->doubtful_point; row && !plain->sure_point)
      forms->doubtful.add(texts[*row], 1, reader.batch, *row);
  }
  return std::move(plain->column);
}

}  // namespace

Column to_numbers(const Column& cells, const CellReader& reader) {
  if (std::holds_alternative<Reals>(cells) || std::holds_alternative<Integers>(cells)) {
    check_scale(cells, reader);
    return cells;
  }
  if (std::holds_alternative<Times>(cells)) fail("column {} holds dates, not numbers", in_quotes(reader.field.name));
  if (const auto* texts = std::get_if<Texts>(&cells)) {
    if (auto plain = read_plain(*texts, reader)) return std::move(*plain);
  }
  const Levels levels = tidy_levels(to_levels(cells));
  const auto values = reader.read_names<Number>(levels, [&](std::string_view text) {
    const int truth = text == "true" ? 1 : 0;
    return levels.boolean ? Reading<Number>{Number{static_cast<double>(truth), truth}}
                          : read_number(text, reader.field);
  });
  if (std::ranges::all_of(values, [](const std::optional<Number>& number) { return !number || number->whole; })) {
    return spread(levels, values, kIntegerGap, [](const Number& number) { return number.whole.value_or(0); });
  }
  return spread(levels, values, kGap, [](const Number& number) { return number.real; });
}

Levels named_by_value(Levels levels, const Field& field) {
  std::vector<std::string> names(levels.names.begin(), levels.names.end());
  for (std::string& name : names) {
    const std::optional<Number> number = read_number(name, field).value;
    if (number) name = number->whole ? fmt::to_string(*number->whole) : fmt::to_string(number->real + 0.0);
    if (is_gap_word(name)) name.clear();
  }
  levels.names = own_texts(std::vector<std::string_view>(names.begin(), names.end()));
  return tidy_levels(levels);
}

}  // namespace tamis
