#include "tamis/infer/convert.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/evidence.h"
#include "tamis/infer/plain.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

// A cell's value; or else nothing for a stray word, or the form that makes it unfit for its field.
template <class T>
struct Reading {
  std::optional<T> value;
  std::string form;
};

Reading<Number> read_number(std::string_view text, const Field& field) {
  const std::optional<NumberText> number = scan_number(text);
  if (!number) return {};
  const bool bare_is_stray = std::ranges::find(field.stray_forms, "unit ") != field.stray_forms.end();
  const auto& value = number->with(field.decimal);
  const bool zero = value && value->real == 0;  // On every scale.
  if (number->unit != field.unit && (!number->unit.empty() || (bare_is_stray && !zero))) {
    return {.form = "unit " + number->unit};
  }
  return {value, "decimal"};
}

bool clocks_agree(Clock cell, Clock field) {
  if (cell == Clock::time_of_day || field == Clock::time_of_day) return cell == field;
  return cell == Clock::date || (cell == Clock::utc) == (field == Clock::utc);
}

Reading<std::int64_t> read_date(std::string_view text, const Field& field, std::int64_t ticks_per_second) {
  const std::optional<DateText> date = scan_date(text);
  if (!date) return {};
  if (!clocks_agree(date->clock, field.clock)) return {.form = "clock"};
  return {date->ticks(field.date_order, ticks_per_second), date->fixed() ? "" : "order"};
}

std::string expectation(const Field& field, std::string_view form) {
  if (form == "decimal") {
    return fmt::format("the column's decimal mark is \"{}\". Give --decimal if this file's is not", field.decimal);
  }
  if (form == "order" && field.date_order == DateOrder::unknown) return "its order is not known. Give --date-order";
  if (form == "order") {
    return fmt::format("the column's order is {}. Give --date-order if this file's is not",
                       kDateOrderNames[static_cast<std::size_t>(field.date_order)]);
  }
  if (form == "clock") {
    if (field.clock == Clock::time_of_day) return "the column holds times of day";
    return field.clock == Clock::utc ? "the column holds times with a zone" : "the column holds dates without a zone";
  }
  return field.unit.empty() ? "the column's numbers have no unit"
                            : fmt::format("the column's unit is {}", in_quotes(field.unit));
}

// The value of each of the levels' names.
template <class T, class Read>
std::vector<std::optional<T>> read_names(const Levels& levels, const Field& field, const OwnGaps& own_gaps,
                                         const Batch& batch, Oddities& strays, const Read& read) {
  const std::vector<std::size_t> counts = count_levels(levels);
  std::vector<std::optional<T>> values(counts.size());
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::string_view text = levels.names[code];
    if (counts[code] == 0 || is_gap_word(text) || own_gaps.matches(text)) continue;
    const Reading<T> reading = read(text);
    values[code] = reading.value;
    if (reading.value) continue;
    const bool tolerated = std::ranges::find(field.stray_forms, reading.form) != field.stray_forms.end() ||
                           (field.stray_forms.size() + 1 >= Evidence::kMostUnits && reading.form.starts_with("unit"));
    if (!reading.form.empty() && !tolerated) {
      const auto row = std::ranges::find(levels.codes, static_cast<std::int32_t>(code)) - levels.codes.begin();
      fail("column {} has {} on {}, but {}", in_quotes(field.name), in_quotes(text),
           batch.place(static_cast<std::size_t>(row)), expectation(field, reading.form));
    }
    strays.add(text, counts[code]);
  }
  return values;
}

template <class T, class Value, class Get>
Buffer<T> spread(const Levels& levels, const std::vector<std::optional<Value>>& values, T gap, const Get& get) {
  return Buffer<T>::generate(levels.codes.size(), [&](std::size_t row) {
    if (levels.codes[row] == kLevelGap) return gap;
    const std::optional<Value>& value = values[static_cast<std::size_t>(levels.codes[row])];
    return value ? get(*value) : gap;
  });
}

Column to_numbers(const Column& cells, const Field& field, const OwnGaps& own_gaps, const Batch& batch,
                  Oddities& strays) {
  if (std::holds_alternative<Reals>(cells) || std::holds_alternative<Integers>(cells)) return cells;
  if (std::holds_alternative<Times>(cells)) fail("column {} holds dates, not numbers", in_quotes(field.name));
  if (const auto* texts = std::get_if<Texts>(&cells); texts != nullptr && field.stray_forms.empty()) {
    auto plain = read_plain_numbers(*texts);
    if (plain && (field.decimal == '.' || std::holds_alternative<Integers>(plain->column))) return plain->column;
  }
  const Levels levels = tidy_levels(to_levels(cells));
  const auto values = read_names<Number>(levels, field, own_gaps, batch, strays, [&](std::string_view text) {
    const int truth = text == "true" ? 1 : 0;
    return levels.boolean ? Reading<Number>{Number{static_cast<double>(truth), truth}} : read_number(text, field);
  });
  if (std::ranges::all_of(values, [](const std::optional<Number>& number) { return !number || number->whole; })) {
    return spread(levels, values, kIntegerGap, [](const Number& number) { return number.whole.value_or(0); });
  }
  return spread(levels, values, kGap, [](const Number& number) { return number.real; });
}

// A name that is no number stays, and will be an unseen level.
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

// Every batch of a column has the same unit, whatever its part stored. A time that the unit cannot reach is a stray.
Integers ticks_in(std::int64_t per_second, const Column& cells, Oddities& strays) {
  const auto& times = std::get<Times>(cells);
  if (times.ticks_per_second == per_second) return times.ticks;
  const std::int64_t finer = per_second / times.ticks_per_second;
  return Integers::generate(times.ticks.size(), [&](std::size_t row) {
    std::int64_t ticks = times.ticks[row];
    if (ticks == kIntegerGap) return ticks;
    if (finer == 0) return ticks / (times.ticks_per_second / per_second);
    if (!__builtin_mul_overflow(ticks, finer, &ticks)) return ticks;
    std::string text;
    append_cell(cells, row, text);
    strays.add(text, 1);
    return kIntegerGap;
  });
}

Column to_times(const Column& cells, const Field& field, const OwnGaps& own_gaps, const Batch& batch,
                Oddities& strays) {
  const std::int64_t per_second = field.nanoseconds ? 1'000'000'000 : 1'000'000;
  if (const auto* times = std::get_if<Times>(&cells)) {
    if (!clocks_agree(times->clock, field.clock) && count_gaps(cells) < size(cells)) {
      fail("column {} has another type of time, but {}", in_quotes(field.name), expectation(field, "clock"));
    }
    return Times{ticks_in(per_second, cells, strays), per_second, std::max(times->clock, field.clock)};
  }
  Times times{.ticks_per_second = per_second, .clock = field.clock};
  const Levels levels = tidy_levels(to_levels(cells));
  const auto values = read_names<std::int64_t>(levels, field, own_gaps, batch, strays, [&](std::string_view text) {
    return read_date(text, field, times.ticks_per_second);
  });
  times.ticks = spread(levels, values, kIntegerGap, std::identity());
  return times;
}

}  // namespace

void Oddities::add(std::string_view text, std::size_t cells) {
  count += cells;
  if (examples.size() < kExamples) merge({.examples = {in_quotes(text)}});
}

void Oddities::merge(const Oddities& later) {
  count += later.count;
  for (const std::string& example : later.examples) {
    if (examples.size() < kExamples && std::ranges::find(examples, example) == examples.end())
      examples.push_back(example);
  }
}

Column convert(const Column& cells, const Field& field, const OwnGaps& own_gaps, const Batch& batch, Oddities& strays) {
  const auto* texts = std::get_if<Texts>(&cells);
  if (field.kind == Kind::other) return cells;
  if (field.passed && field.kind != Kind::date) {
    if (texts == nullptr) return cells;
    const auto plain = field.kind == Kind::number ? read_plain_numbers(*texts) : std::nullopt;
    return plain ? plain->column : tidy_levels(to_levels(cells));
  }
  if (const auto* opaque = std::get_if<Opaque>(&cells)) {
    fail("column {} is of type {}, not a {}", in_quotes(field.name), opaque->type, name_of(field.kind));
  }
  if (field.kind == Kind::number)
    return blank_values(own_gaps.blank(to_numbers(cells, field, own_gaps, batch, strays)), field.gap_codes);
  if (field.kind == Kind::date) return own_gaps.blank(to_times(cells, field, own_gaps, batch, strays));
  const Levels levels = tidy_levels(to_levels(cells));
  return own_gaps.blank(field.was_numbers ? named_by_value(levels, field) : levels);
}

Finding stray_finding(const Field& field, const Oddities& strays) {
  return {
      Topic::strays, field.name, strays.count,
      fmt::format("{} no {} and {} ({})", counted(strays.count, "cell is", "cells are"),
                  field.kind == Kind::date ? "date" : "number", strays.count == 1 ? "counts as a gap" : "count as gaps",
                  listed(strays.examples, Oddities::kExamples))};
}

void fail_for_infinity(const Field& field, std::string_view place, double value) {
  fail("column {} is infinite on {}. To take such cells for gaps, give --missing={}", in_quotes(field.name), place,
       value);
}

void CompactDates::add(std::string_view digits, std::size_t count) {
  const bool may_be =
      (digits.size() == 8 || digits.size() == 14) && digits.find_first_not_of("0123456789") == std::string_view::npos;
  const std::optional<DateText> date = may_be ? scan_date(digits) : std::nullopt;
  is_ruled_out_ |= !date;
  if (date) merge_in(count, date->clock);
}

void CompactDates::merge_in(std::size_t count, Clock clock) {
  if (count == 0) return;
  is_ruled_out_ |= count_ > 0 && clock != clock_;
  count_ += count;
  clock_ = clock;
}

void CompactDates::update(const Column& column, const OwnGaps& own_gaps) {
  if (const auto* levels = std::get_if<Levels>(&column)) {
    const std::vector<std::size_t> counts = count_levels(*levels);
    for (std::size_t code = 0; code < counts.size() && !is_ruled_out_; ++code) {
      const std::string_view text = levels->names[code];
      if (counts[code] > 0 && !own_gaps.matches(text) && scan_number(text)) add(text, counts[code]);
    }
  } else if (std::holds_alternative<Integers>(column)) {
    const Integers numbers = std::get<Integers>(own_gaps.blank(column));
    for (std::size_t row = 0; row < numbers.size() && !is_ruled_out_; ++row) {
      if (numbers[row] != kIntegerGap) add(std::to_string(numbers[row]), 1);
    }
  } else {
    is_ruled_out_ = true;
  }
}

void CompactDates::merge(const CompactDates& later) {
  is_ruled_out_ |= later.is_ruled_out_;
  merge_in(later.count_, later.clock_);
}

std::optional<Clock> CompactDates::clock() const {
  constexpr std::size_t kFewest = 3;
  return is_ruled_out_ || count_ < kFewest ? std::nullopt : std::optional(clock_);
}

}  // namespace tamis
