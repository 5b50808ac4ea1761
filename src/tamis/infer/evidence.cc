#include "tamis/infer/evidence.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/plain.h"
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

void add_number(Evidence& evidence, const NumberText& number, const Cells& cells) {
  evidence.numbers += cells.count;
  const auto magnitude = [&](const std::optional<Number>& reading) {
    const double size = reading && !number.unit.empty() ? std::abs(reading->real) : 0;
    return Magnitudes{size, size};
  };
  add_unit(evidence, number.unit, {cells.count, magnitude(number.point), magnitude(number.comma)});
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
  if (date.fixed()) return;
  cells.add_to(evidence.unordered);
  for (std::size_t order = 1; order < date.days.size(); ++order) {
    if (!date.days[order]) cells.add_to(evidence.against[order]);
  }
}

void add_levels(Evidence& evidence, const Levels& levels, const Batch& batch, const OwnGaps& own_gaps) {
  const std::vector<std::size_t> counts = count_levels(levels);
  evidence.most_values = std::max(evidence.most_values, counts.size());
  std::size_t row = 0;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::string_view text = levels.names[code];
    if (counts[code] == 0 || is_gap_word(text) || own_gaps.matches(text)) continue;
    while (std::cmp_not_equal(levels.codes[row], code)) ++row;  // Codes are given in order of appearance.
    const Cells cells{text, counts[code], &batch, row};
    evidence.cells += cells.count;
    if (const auto number = scan_number(text)) {
      add_number(evidence, *number, cells);
    } else if (const auto date = scan_date(text)) {
      add_date(evidence, *date, cells);
    } else if (evidence.words.size() < Evidence::kMostWords) {
      evidence.words.emplace(text);
    }
  }
}

}  // namespace

void UnitCells::merge(const UnitCells& later) {
  count += later.count;
  with_point.merge(later.with_point);
  with_comma.merge(later.with_comma);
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

Column Evidence::add(const Texts& texts, const Batch& batch, const OwnGaps& own_gaps) {
  const auto cell = [&](std::size_t row, std::size_t count) { return Cells{texts[row], count, &batch, row}; };
  if (auto plain = read_plain_numbers(texts)) {
    cells += plain->count;
    numbers += plain->count;
    if (plain->count > 0) units[""].count += plain->count;
    has_hundreds |= plain->has_hundreds;
    has_fractions |= plain->sure_point.has_value();
    if (plain->sure_point) cell(*plain->sure_point, plain->count).add_to(sure_point);
    if (plain->doubtful_point) cell(*plain->doubtful_point, 1).add_to(doubtful_point);
    return std::move(plain->column);
  }
  if (auto plain = read_plain_dates(texts)) {
    cells += plain->count;
    dates += plain->count;
    std::size_t first = 0;
    while (is_gap(plain->column, first)) ++first;
    cell(first, plain->count).add_to(clocks[static_cast<std::size_t>(std::get<Times>(plain->column).clock)]);
    return std::move(plain->column);
  }
  Levels levels = tidy_levels(to_levels(texts));
  add_levels(*this, levels, batch, own_gaps);
  return levels;
}

void Evidence::merge(const Evidence& later) {
  for (const auto count :
       {&Evidence::cells, &Evidence::numbers, &Evidence::codes, &Evidence::addresses, &Evidence::dates}) {
    this->*count += later.*count;
  }
  for (const auto flag : {&Evidence::has_fractions, &Evidence::has_hundreds, &Evidence::groups_by_commas,
                          &Evidence::groups_by_points, &Evidence::nanoseconds}) {
    this->*flag |= later.*flag;
  }
  for (const auto sighting : {&Evidence::sure_point, &Evidence::sure_comma, &Evidence::doubtful_point,
                              &Evidence::doubtful_comma, &Evidence::unordered}) {
    (this->*sighting).merge(later.*sighting);
  }
  for (std::size_t i = 0; i < clocks.size(); ++i) clocks[i].merge(later.clocks[i]);
  for (std::size_t i = 0; i < against.size(); ++i) against[i].merge(later.against[i]);
  most_values = std::max(most_values, later.most_values);
  for (const auto& [unit, own] : later.units) add_unit(*this, unit, own);
  for (const std::string& word : later.words) {
    if (words.size() < kMostWords) words.insert(word);
  }
}

}  // namespace tamis
