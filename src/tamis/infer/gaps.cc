#include "tamis/infer/gaps.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/infer/dates.h"
#include "tamis/infer/names.h"
#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {

namespace {

constexpr auto kNullWords = std::to_array<std::string_view>(
    {"",   "na",   "n/a", "nan",     "null",  "?",     "<na>",   "nat",     "-nan",   "n.a.",    "(null)", "\\n",
     "？", "#n/a", "#na", "#div/0!", "#ref!", "#num!", "#name?", "#value!", "#null!", "#spill!", "#calc!", "暂无数据"});
constexpr auto kAnswerWords =
    std::to_array<std::string_view>({"none", "nil",  "missing", "unknown",    "-",
                                     "--",   "---",  ".",       "..",         "...",
                                     "/",    "–",    "—",       "——",         "－",
                                     "暂无", "未知", "无",      "空",         "不详",
                                     "缺失", ":",    "…",       "0000-00-00", "0000-00-00 00:00:00"});

template <std::size_t Count>
bool is_one_of(std::string_view text, const std::array<std::string_view, Count>& words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return std::ranges::equal(text, word, {}, to_lower); });
}

template <class T, class Matching>
Buffer<T> without(const Buffer<T>& cells, T gap, const Matching& matching) {
  return Buffer<T>::generate(cells.size(), [&](std::size_t row) { return matching(cells[row]) ? gap : cells[row]; });
}

}  // namespace

bool is_null_word(std::string_view text) { return is_one_of(text, kNullWords); }

bool is_gap_word(std::string_view text) {
  const bool is_like_number =
      !text.empty() && (is_digit(text[0]) || is_digit(text.back())) && !text.starts_with("0000-");
  return !is_like_number && text.size() <= 19 && (is_null_word(text) || is_one_of(text, kAnswerWords));
}

std::vector<std::string_view> gap_words() {
  std::vector<std::string_view> words(kNullWords.begin(), kNullWords.end());
  words.insert(words.end(), kAnswerWords.begin(), kAnswerWords.end());
  return words;
}

Column blank_values(const Column& numbers, std::span<const double> values) {
  if (values.empty()) return numbers;
  const auto is_listed = [&](auto value) { return std::ranges::count(values, static_cast<double>(value)) > 0; };
  if (const auto* given = std::get_if<Times>(&numbers)) {
    Times times = *given;
    times.ticks =
        without(times.ticks, kIntegerGap, [&](std::int64_t ticks) { return is_listed(day_of(ticks, times)); });
    return times;
  }
  if (const auto* reals = std::get_if<Reals>(&numbers)) return without(*reals, kGap, is_listed);
  return without(std::get<Integers>(numbers), kIntegerGap, is_listed);
}

MissingValues split_missing(std::span<const std::string> given, std::span<const std::string> names) {
  MissingValues missing;
  std::optional<NameIndex> index;
  for (const std::string& spelling : given) {
    std::size_t equals = spelling.find('=', 1);
    if (equals != std::string::npos && !index) index.emplace(names);
    while (equals != std::string::npos && !index->find(spelling.substr(0, equals)))
      equals = spelling.find('=', equals + 1);
    // With a number after it, the first part is surely meant for a column.
    if (const std::size_t last = spelling.rfind('=');
        equals == std::string::npos && last != std::string::npos && last > 0 && scan_number(spelling.substr(last + 1)))
      equals = last;
    if (equals == std::string::npos) {
      missing.everywhere.push_back(spelling);
    } else {
      missing.by_column[find_column(spelling.substr(0, equals), names)].push_back(spelling.substr(equals + 1));
    }
  }
  return missing;
}

OwnGaps OwnGaps::with(std::span<const std::string> spellings) const {
  if (spellings.empty()) return *this;
  std::vector<std::string> all = texts_;
  all.insert(all.end(), spellings.begin(), spellings.end());
  return OwnGaps(all);
}

OwnGaps::OwnGaps(std::span<const std::string> spellings) {
  for (const std::string& spelling : spellings) {
    std::string storage;
    const std::string& text = texts_.emplace_back(tidy(spelling, storage));
    if (const auto number = scan_number(text)) {
      const double value = number->with(number->point ? '.' : ',').value_or(Number{kGap}).real;
      numbers_.push_back(value);
      // A file may hold it in single precision. A whole number would then match its neighbours too.
      const bool is_rounded =
          (std::floor(value) != value || std::abs(value) > 0x1p53) && std::abs(value) < 3.4028236e38;
      if (is_rounded) numbers_.push_back(static_cast<float>(value));
    } else if (const auto date = scan_date(text); date && date->fixed()) {
      seconds_.push_back(*date->ticks(DateOrder::unknown, 1));
    }
  }
}

bool OwnGaps::matches(std::string_view trimmed) const { return std::ranges::find(texts_, trimmed) != texts_.end(); }

Column OwnGaps::blank(Column column) const {
  if (texts_.empty()) return column;
  if (std::holds_alternative<Reals>(column) || std::holds_alternative<Integers>(column))
    return blank_values(column, numbers_);
  std::visit(Overload{[&](Times& times) {
                        times.ticks = without(times.ticks, kIntegerGap, [&](std::int64_t ticks) {
                          return ticks % times.ticks_per_second == 0 &&
                                 std::ranges::count(seconds_, ticks / times.ticks_per_second) > 0;
                        });
                      },
                      [&](Levels& levels) {
                        levels.codes = without(levels.codes, kLevelGap, [&](std::int32_t code) {
                          return code == kLevelGap || matches(levels.names[static_cast<std::size_t>(code)]);
                        });
                      },
                      [](auto&) {}},
             column);
  return column;
}

}  // namespace tamis
