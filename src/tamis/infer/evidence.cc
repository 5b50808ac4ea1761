#include "tamis/infer/evidence.h"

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

  void add_to(Sighting& sighting) const { sighting.add(text, count, *batch, row); }
};

void add_unit(Evidence& evidence, const std::string& unit, const UnitCells& cells) {
  if (unit.empty() || evidence.units.size() < Evidence::kMostUnits || evidence.units.contains(unit)) {
    evidence.units[unit].merge(cells);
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

void add_number(Evidence& evidence, const MarkedNumber& marked, const Cells& cells) {
  const NumberText& number = marked.number;
  if (marked.mark != Mark::none) {
    evidence.marks[static_cast<std::size_t>(marked.mark)] += cells.count;
    cells.add_to(evidence.marked);
  } else if (may_be_flag(number)) {
    cells.add_to(evidence.flag_like);
  }
  if (number.padded_to > 0) {
    evidence.padded.merge({cells.count, number.padded_to, number.fraction_digits, number.fraction_digits});
  } else if (number.point && number.unit.empty()) {
    evidence.padded.merge({.least_other = number.point->real});
  }
  evidence.numbers += cells.count;
  const auto magnitude = [&](const std::optional<Number>& reading) {
    const double size = reading ? std::abs(reading->real) : 0;
    return Magnitudes{size, size};
  };
  add_unit(evidence, number.unit,
           {cells.count, may_be_flag(number) ? cells.count : 0, magnitude(number.point), magnitude(number.comma)});
  evidence.groups_by_commas |= number.point && cells.text.find(',') != std::string_view::npos;
  evidence.groups_by_points |= number.comma && cells.text.find('.') != std::string_view::npos;
  evidence.codes += number.code ? cells.count : 0;
  evidence.addresses += !number.point && is_address(cells.text) ? cells.count : 0;
  if (!number.point || !number.comma) {
    cells.add_to(number.point ? evidence.sure_point : evidence.sure_comma);
    evidence.has_fractions |= !number.with(number.point ? '.' : ',').value_or(Number{}).whole;
  } else if (number.point->real != number.comma->real) {
    cells.add_to(std::abs(number.point->real) < std::abs(number.comma->real) ? evidence.doubtful_point
                                                                             : evidence.doubtful_comma);
  } else {
    evidence.has_hundreds |= number.point->real >= 100 && number.point->real < 1000;
  }
}

void add_date(Evidence& evidence, const DateText& date, const Cells& cells) {
  evidence.dates += cells.count;
  cells.add_to(evidence.clocks[static_cast<std::size_t>(date.clock)]);
  evidence.nanoseconds |= date.nanoseconds % 1000 != 0;
  for (std::size_t order = 0; order < date.days.size(); ++order) {
    if (date.short_years[order]) evidence.short_years[order].set(*date.short_years[order]);
  }
  if (std::ranges::any_of(date.short_years, &std::optional<std::uint8_t>::has_value)) cells.add_to(evidence.short_year);
  if (date.fixed()) return;
  cells.add_to(evidence.unordered);
  for (std::size_t order = 1; order < date.days.size(); ++order) {
    if (!date.days[order]) cells.add_to(evidence.against[order]);
  }
}

// Returns false if the cells are no duration.
bool note_duration(Evidence& evidence, const Cells& cells) {
  const std::optional<DurationText> duration = scan_duration(cells.text);
  if (duration && duration->is_short) cells.add_to(evidence.short_duration);
  evidence.has_clear_durations |= duration && !duration->is_short;
  return duration.has_value();
}

void add_cells(Evidence& evidence, const Cells& cells, const CellRules& rules) {
  evidence.cells += cells.count;
  const auto number = rules.date_format.empty() ? scan_marked_number(cells.text, rules.takes_ranges) : std::nullopt;
  if (number) {
    add_number(evidence, *number, cells);
  } else if (const auto date = scan_date(cells.text, {rules.date_format})) {
    add_date(evidence, *date, cells);
    if (date->clock == Clock::time_of_day) note_duration(evidence, cells);
  } else if (cells.text != "24:00:00" && cells.text != "24:00" && note_duration(evidence, cells)) {  // Not midnight.
    evidence.long_durations += cells.count;
  } else if (evidence.words.size() < Evidence::kMostWords) {
    evidence.words.emplace(cells.text);
  }
}

void add_extent(Evidence& evidence, const PlainCells& plain) {
  const Extent extent = extent_of(to_reals(plain.column));
  const double size = std::max(std::abs(extent.min), std::abs(extent.max));
  evidence.units[""].merge({.count = plain.count, .with_point = {size, size}, .with_comma = {size, size}});
  evidence.padded.merge({.least_other = extent.min});
}

void add_levels(Evidence& evidence, const Levels& levels, const Batch& batch, const CellRules& rules) {
  const std::vector<std::size_t> counts = count_levels(levels);
  evidence.most_values = std::max(evidence.most_values, counts.size());
  std::size_t row = 0;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::string_view text = levels.names[code];
    if (counts[code] == 0 || is_gap_word(text) || rules.own_gaps.matches(text)) continue;
    while (std::cmp_not_equal(levels.codes[row], code)) ++row;  // Codes are given in order of appearance.
    add_cells(evidence, {text, counts[code], &batch, row}, rules);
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

Column Evidence::add(const Texts& texts, const Batch& batch, const CellRules& rules) {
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

void Evidence::merge(const Evidence& later) {
  for (const auto count : {&Evidence::cells, &Evidence::numbers, &Evidence::codes, &Evidence::addresses,
                           &Evidence::dates, &Evidence::long_durations}) {
    this->*count += later.*count;
  }
  for (const auto flag : {&Evidence::has_fractions, &Evidence::has_hundreds, &Evidence::groups_by_commas,
                          &Evidence::groups_by_points, &Evidence::nanoseconds, &Evidence::has_clear_durations}) {
    this->*flag |= later.*flag;
  }
  for (const auto sighting : {&Evidence::sure_point, &Evidence::sure_comma, &Evidence::doubtful_point,
                              &Evidence::doubtful_comma, &Evidence::marked, &Evidence::flag_like, &Evidence::unordered,
                              &Evidence::short_year, &Evidence::short_duration}) {
    (this->*sighting).merge(later.*sighting);
  }
  for (std::size_t i = 0; i < clocks.size(); ++i) clocks[i].merge(later.clocks[i]);
  for (std::size_t i = 0; i < against.size(); ++i) against[i].merge(later.against[i]);
  for (std::size_t i = 0; i < marks.size(); ++i) marks[i] += later.marks[i];
  for (std::size_t i = 0; i < short_years.size(); ++i) short_years[i] |= later.short_years[i];
  padded.merge(later.padded);
  most_values = std::max(most_values, later.most_values);
  for (const auto& [unit, own] : later.units) add_unit(*this, unit, own);
  for (const std::string& word : later.words) {
    if (words.size() < kMostWords) words.insert(word);
  }
}

}  // namespace tamis
