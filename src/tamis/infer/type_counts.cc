#include "tamis/infer/type_counts.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/infer/plain.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// Some equal cells, and where the first is.
struct Cells {
  std::string_view text;
  std::size_t count;
  const Batch* batch;
  std::size_t row;

  void add_to(CellsSeen& seen) const { seen.add(text, count, *batch, row); }
};

void add_unit(TypeCounts& type_counts, const std::string& unit, const UnitCells& cells) {
  if (unit.empty() || type_counts.units.size() < TypeCounts::kMostUnits || type_counts.units.contains(unit)) {
    type_counts.units[unit].merge(cells);
  }
}

// Four groups of digits, each as an IP address has them.
bool is_address(std::string_view text) {
  const auto is_byte = [](const auto& part) {
    const std::string_view digits(part.begin(), part.end());
    return std::ranges::all_of(digits, is_digit) && (digits.size() < 3 || (digits[0] != '0' && digits <= "255"));
  };
  return std::ranges::count(text, '.') == 3 && std::ranges::all_of(std::views::split(text, '.'), is_byte);
}

void add_number(TypeCounts& type_counts, const MarkedNumber& marked, const Cells& cells) {
  const NumberText& number = marked.number;
  if (marked.mark != Mark::none) {
    type_counts.marks[static_cast<std::size_t>(marked.mark)] += cells.count;
    cells.add_to(type_counts.marked);
  } else if (may_be_flag(number)) {
    cells.add_to(type_counts.flag_like);
  }
  if (number.padded_to > 0) {
    type_counts.padded.merge({cells.count, number.padded_to, number.fraction_digits, number.fraction_digits});
  } else if (number.point && number.unit.empty()) {
    type_counts.padded.merge({.least_other = number.point->real});
  }
  type_counts.numbers += cells.count;
  const auto magnitude = [&](const std::optional<Number>& reading) {
    const double size = reading ? std::abs(reading->real) : 0;
    return Magnitudes{size, size};
  };
  add_unit(type_counts, number.unit,
           {cells.count, may_be_flag(number) ? cells.count : 0, magnitude(number.point), magnitude(number.comma)});
  type_counts.groups_by_commas |= number.point && cells.text.find(',') != std::string_view::npos;
  type_counts.groups_by_points |= number.comma && cells.text.find('.') != std::string_view::npos;
  type_counts.codes += number.code ? cells.count : 0;
  type_counts.addresses += !number.point && is_address(cells.text) ? cells.count : 0;
  if (!number.point || !number.comma) {
    cells.add_to(number.point ? type_counts.sure_point : type_counts.sure_comma);
    type_counts.has_fractions |= !number.with(number.point ? '.' : ',').value_or(Number{}).whole;
  } else if (number.point->real != number.comma->real) {
    cells.add_to(std::abs(number.point->real) < std::abs(number.comma->real) ? type_counts.doubtful_point
                                                                             : type_counts.doubtful_comma);
  } else {
    type_counts.has_hundreds |= number.point->real >= 100 && number.point->real < 1000;
  }
}

void add_date(TypeCounts& type_counts, const DateText& date, const Cells& cells) {
  type_counts.dates += cells.count;
  cells.add_to(type_counts.clocks[static_cast<std::size_t>(date.clock)]);
  if (date.clock == Clock::utc) type_counts.offsets.insert(date.offset.value_or(0));
  type_counts.nanoseconds |= date.nanoseconds % 1000 != 0;
  for (std::size_t order = 0; order < date.days.size(); ++order) {
    if (date.short_years[order]) type_counts.short_years[order].set(*date.short_years[order]);
  }
  if (std::ranges::any_of(date.short_years, &std::optional<std::uint8_t>::has_value))
    cells.add_to(type_counts.short_year);
  if (date.fixed()) return;
  cells.add_to(type_counts.unordered);
  for (std::size_t order = 1; order < date.days.size(); ++order) {
    if (!date.days[order]) cells.add_to(type_counts.against[order]);
  }
}

// Returns false if the cells are no duration.
bool note_duration(TypeCounts& type_counts, const Cells& cells) {
  const std::optional<DurationText> duration = scan_duration(cells.text);
  if (duration && duration->is_short) cells.add_to(type_counts.short_duration);
  type_counts.has_clear_durations |= duration && !duration->is_short;
  return duration.has_value();
}

// Up to three letters and then digits, as in V58, E941.2 and C-536379.
bool is_lettered_code(std::string_view text) {
  const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(text, is_letter) - text.begin());
  if (letters == 0 || letters > 3 || letters == text.size()) return false;
  const std::string_view rest = text.substr(letters + (text[letters] == '-' ? 1 : 0));
  return !rest.empty() && is_digit(rest[0]) &&
         std::ranges::all_of(rest, [](char c) { return is_digit(c) || c == '.' || (c >= 'A' && c <= 'Z'); });
}

void add_cells(TypeCounts& type_counts, const Cells& cells, const CellRules& rules) {
  type_counts.cells += cells.count;
  const auto number = rules.date_format.empty() ? scan_marked_number(cells.text, rules.takes_ranges) : std::nullopt;
  if (number) {
    add_number(type_counts, *number, cells);
  } else if (const auto date = scan_date(cells.text, {rules.date_format})) {
    add_date(type_counts, *date, cells);
    if (date->clock == Clock::time_of_day) note_duration(type_counts, cells);
  } else if (cells.text != "24:00:00" && cells.text != "24:00" && note_duration(type_counts, cells)) {  // Not midnight.
    type_counts.long_durations += cells.count;
  } else if (type_counts.words.size() < TypeCounts::kMostWords) {
    type_counts.words.emplace(cells.text);
  }
}

void add_extent(TypeCounts& type_counts, const PlainCells& plain) {
  const Extent extent = extent_of(to_reals(plain.column));
  const double size = std::max(std::abs(extent.min), std::abs(extent.max));
  type_counts.units[""].merge({.count = plain.count, .with_point = {size, size}, .with_comma = {size, size}});
  type_counts.padded.merge({.least_other = extent.min});
}

void add_levels(TypeCounts& type_counts, const Levels& levels, const Batch& batch, const CellRules& rules) {
  const std::vector<std::size_t> counts = count_levels(levels);
  type_counts.most_values = std::max(type_counts.most_values, counts.size());
  std::size_t row = 0;
  std::size_t lettered = 0;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::string_view text = levels.names[code];
    if (counts[code] == 0 || is_gap_word(text) || rules.own_gaps.matches(text)) continue;
    while (std::cmp_not_equal(levels.codes[row], code)) ++row;  // Codes are given in order of appearance.
    const std::size_t known = type_counts.numbers + type_counts.dates;
    add_cells(type_counts, {text, counts[code], &batch, row}, rules);
    if (known < type_counts.numbers + type_counts.dates || !is_lettered_code(text)) continue;
    type_counts.lettered += counts[code];
    type_counts.lettered_values = std::max(type_counts.lettered_values, ++lettered);
  }
}

}  // namespace

void UnitCells::merge(const UnitCells& later) {
  count += later.count;
  flag_like += later.flag_like;
  with_point.merge(later.with_point);
  with_comma.merge(later.with_comma);
}

void PaddedNumbers::merge(const PaddedNumbers& later) {
  count += later.count;
  widest = std::max(widest, later.widest);
  fewest_decimals = std::min(fewest_decimals, later.fewest_decimals);
  most_decimals = std::max(most_decimals, later.most_decimals);
  least_other = std::min(least_other, later.least_other);
}

Levels tidy_levels(const Levels& levels) {
  std::vector<std::string_view> names(levels.names.size());
  std::deque<std::string> changed(1);
  for (std::size_t code = 0; code < names.size(); ++code) {
    names[code] = tidy(levels.names[code], changed.back());
    if (names[code].data() == changed.back().data()) changed.emplace_back();
  }
  Levels tidied = levels;
  tidied.names = changed.size() > 1 ? own_texts(names) : Texts::copy_of(names).holding(levels.names.owner());
  if (std::ranges::none_of(names, &std::string_view::empty)) return tidied;
  tidied.codes = Buffer<std::int32_t>::generate(
      levels.codes.size(), [&](std::size_t row) { return tidied[row].empty() ? kLevelGap : levels.codes[row]; });
  return tidied;
}

Column TypeCounts::add(const Texts& texts, const Batch& batch, const CellRules& rules) {
  const auto cell = [&](std::size_t row, std::size_t count) { return Cells{texts[row], count, &batch, row}; };
  if (auto plain = rules.date_format.empty() ? read_plain_numbers(texts) : std::nullopt) {
    cells += plain->count;
    numbers += plain->count;
    if (plain->count > 0) add_extent(*this, *plain);
    has_hundreds |= plain->has_hundreds;
    has_fractions |= plain->sure_point.has_value();
    if (plain->sure_point) cell(*plain->sure_point, plain->count).add_to(sure_point);
    if (plain->doubtful_point) cell(*plain->doubtful_point, 1).add_to(doubtful_point);
    return std::move(plain->column);
  }
  if (auto plain = rules.date_format.empty() ? read_plain_dates(texts) : std::nullopt) {
    cells += plain->count;
    dates += plain->count;
    offsets.merge(plain->offsets);
    std::size_t first = 0;
    while (is_gap(plain->column, first)) ++first;
    cell(first, plain->count).add_to(clocks[static_cast<std::size_t>(std::get<Times>(plain->column).clock)]);
    note_duration(*this, cell(first, 1));
    return std::move(plain->column);
  }
  Levels levels = tidy_levels(to_levels(texts));
  add_levels(*this, levels, batch, rules);
  return levels;
}

void TypeCounts::merge(const TypeCounts& later) {
  for (const auto count : {&TypeCounts::cells, &TypeCounts::numbers, &TypeCounts::codes, &TypeCounts::addresses,
                           &TypeCounts::dates, &TypeCounts::long_durations, &TypeCounts::lettered}) {
    this->*count += later.*count;
  }
  for (const auto flag : {&TypeCounts::has_fractions, &TypeCounts::has_hundreds, &TypeCounts::groups_by_commas,
                          &TypeCounts::groups_by_points, &TypeCounts::nanoseconds, &TypeCounts::has_clear_durations}) {
    this->*flag |= later.*flag;
  }
  for (const auto seen : {&TypeCounts::sure_point, &TypeCounts::sure_comma, &TypeCounts::doubtful_point,
                          &TypeCounts::doubtful_comma, &TypeCounts::marked, &TypeCounts::flag_like,
                          &TypeCounts::unordered, &TypeCounts::short_year, &TypeCounts::short_duration}) {
    (this->*seen).merge(later.*seen);
  }
  for (std::size_t i = 0; i < clocks.size(); ++i) clocks[i].merge(later.clocks[i]);
  for (std::size_t i = 0; i < against.size(); ++i) against[i].merge(later.against[i]);
  for (std::size_t i = 0; i < marks.size(); ++i) marks[i] += later.marks[i];
  for (std::size_t i = 0; i < short_years.size(); ++i) short_years[i] |= later.short_years[i];
  offsets.insert(later.offsets.begin(), later.offsets.end());
  padded.merge(later.padded);
  most_values = std::max(most_values, later.most_values);
  lettered_values = std::max(lettered_values, later.lettered_values);
  for (const auto& [unit, own] : later.units) add_unit(*this, unit, own);
  for (const std::string& word : later.words) {
    if (words.size() < kMostWords) words.insert(word);
  }
}

}  // namespace tamis
