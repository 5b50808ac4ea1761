// Cells to numbers.
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/infer/cell_reader.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/infer/plain.h"
#include "tamis/infer/type_counts.h"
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

// Text could have had the unit, so it must be beyond doubt. A stored number is judged as a typed one is.
bool may_lack_unit(double bare, const Field& field, bool is_stored) {
  if (bare == 0 || unit_factor(field.unit) == 1) return true;
  if (std::ranges::count(field.stray_forms, "unit ") > 0) return false;
  const BareReadings readings = plausible_readings(bare, field);
  return readings.as_value && (is_stored || !readings.rescaled);
}

// Whether a number in this unit is converted to the field's.
bool is_multiple(const std::string& unit, const Field& field) {
  if (std::ranges::count(field.stray_forms, "unit " + unit) > 0) return false;
  const Multiple multiple = split_unit(unit);
  if (field.multiples.empty())  // K is k, but m and M may be different things.
    return multiple.exponent == 3 && split_unit(field.unit).exponent == 3 &&
           multiple.base == split_unit(field.unit).base;
  return std::ranges::count(field.multiples, unit) > 0 ||
         (multiple.exponent > 0 && multiple.base == split_unit(field.unit).base);
}

// A cell's number in the field's unit, if it can be brought there.
std::optional<MarkedNumber> scan_for(std::string_view text, const Field& field) {
  if (field.marks_are_strays) {
    std::optional<NumberText> plain = scan_number(text);
    return plain ? std::optional(MarkedNumber{std::move(*plain)}) : std::nullopt;
  }
  std::optional<MarkedNumber> cell = scan_marked_number(text, field.takes_ranges);
  if (!cell || cell->number.unit == field.unit) return cell;
  if (field.takes_flags && may_be_flag(cell->number)) {
    if (cell->mark == Mark::none) cell->mark = Mark::note;
  } else if (is_multiple(cell->number.unit, field)) {
    cell = scan_marked_number(text, field.takes_ranges,
                              split_unit(cell->number.unit).exponent - split_unit(field.unit).exponent);
  } else {
    return cell;
  }
  if (cell) cell->number.unit = field.unit;
  return cell;
}

// A time of day counts from midnight.
Reading<Number> read_duration(std::string_view text, const Field& field) {
  if (const std::optional<DurationText> duration = scan_duration(text, field.duration)) {
    if (duration->is_short && field.date_format.empty()) return {.form = "duration"};
    return {duration->seconds};
  }
  const std::optional<DateText> time = scan_date(text);
  if (!time || time->clock != Clock::time_of_day) return {};
  return {Number{static_cast<double>(time->nanoseconds) / 1e9}};
}

Column seconds_of(const Times& times) {
  const auto is_whole = [&](std::int64_t ticks) { return ticks == kIntegerGap || ticks % times.ticks_per_second == 0; };
  const auto whole = [&](std::size_t row) {
    return times.ticks[row] == kIntegerGap ? kIntegerGap : times.ticks[row] / times.ticks_per_second;
  };
  if (std::ranges::all_of(times.ticks, is_whole)) return Integers::generate(times.ticks.size(), whole);
  const Reals ticks = to_reals(times.ticks);
  return Reals::generate(ticks.size(),
                         [&](std::size_t row) { return ticks[row] / static_cast<double>(times.ticks_per_second); });
}

// A typed column can have no unit, so it holds the values themselves unless their size says otherwise.
void check_scale(const Column& numbers, const CellReader& reader) {
  if (!reader.field.magnitudes) return;
  const Reals values = to_reals(reader.own_gaps.blank(blank_values(numbers, reader.field.sentinels)));
  for (std::size_t row = 0; row < values.size(); ++row) {
    const BareReadings readings = plausible_readings(values[row], reader.field);
    if (readings.as_value || !readings.rescaled) continue;
    CellsSeen cell;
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

Reading<Number> read_number(std::string_view text, const Field& field, bool is_stored) {
  if (field.duration != DurationForm::none) {
    if (Reading<Number> seconds = read_duration(text, field); seconds.value || !seconds.form.empty()) return seconds;
  }
  const std::optional<MarkedNumber> cell = scan_for(text, field);
  if (!cell) return {};
  const NumberText* number = &cell->number;
  const auto& value = number->with(field.decimal);
  if (number->unit != field.unit && !number->unit.empty()) return {.form = "unit " + number->unit};
  if (!value) return {.form = "decimal"};
  if (number->unit != field.unit && !may_lack_unit(value->real, field, is_stored)) return {.form = "unit "};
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
  if (const auto* times = std::get_if<Times>(&cells)) {
    if (times->clock == Clock::time_of_day) return seconds_of(*times);
    fail("column {} holds dates, not numbers", in_quotes(reader.field.name));
  }
  if (const auto* texts = std::get_if<Texts>(&cells)) {
    if (auto plain = read_plain(*texts, reader)) return std::move(*plain);
  }
  const Levels levels = tidy_levels(to_levels(cells));
  const auto values = reader.read_names<Number>(levels, [&](std::string_view text) {
    const int truth = text == "true" ? 1 : 0;
    return levels.boolean ? Reading<Number>{Number{static_cast<double>(truth), truth}}
                          : read_number(text, reader.field, reader.batch.stores_numbers);
  });
  if (std::ranges::all_of(values, [](const std::optional<Number>& number) { return !number || number->whole; })) {
    return spread(levels, values, kIntegerGap, [](const Number& number) { return number.whole.value_or(0); });
  }
  return spread(levels, values, kGap, [](const Number& number) { return number.real; });
}

Column to_indicator(const Column& cells, const CellReader& reader) {
  const auto* texts = std::get_if<Texts>(&cells);
  const bool may_have_marks = texts != nullptr ? !read_plain_numbers(*texts) : std::holds_alternative<Levels>(cells);
  if (!may_have_marks) return Reals::generate(size(cells), [](std::size_t) { return 0.0; });
  const Levels levels = tidy_levels(to_levels(cells));
  std::vector<std::optional<double>> values;
  for (const std::string_view name : levels.names) {
    const auto cell = reader.own_gaps.matches(name) ? std::nullopt : scan_for(name, reader.field);
    values.emplace_back(cell && cell->mark == reader.field.indicates ? 1 : 0);
  }
  return spread(levels, values, 0.0, std::identity());
}

Levels named_by_value(Levels levels, const Field& field) {
  std::vector<std::string> names(levels.names.begin(), levels.names.end());
  for (std::string& name : names) {
    // A code with a mark is another code.
    const std::optional<Number> number = scan_number(name) ? read_number(name, field, false).value : std::nullopt;
    if (number) name = number->whole ? fmt::to_string(*number->whole) : fmt::to_string(number->real + 0.0);
    if (is_gap_word(name)) name.clear();
  }
  levels.names = own_texts(std::vector<std::string_view>(names.begin(), names.end()));
  return tidy_levels(levels);
}

}  // namespace tamis
