#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

// Whether trimmed text is how programs say "no value": NA, n/a, null, ?, a spreadsheet's error, 暂无数据 and so on.
bool is_null_word(std::string_view text);

// The same, or a word that can also be an answer: None, unknown, -, 无, 未知. All are gaps among numbers and dates, and
// levels of their own in a category.
bool is_gap_word(std::string_view text);

// All of those, in lower case.
std::vector<std::string_view> gap_words();

// A column of numbers with a gap in place of each of `values`; or one of times, in place of those on such days.
Column blank_values(const Column& numbers, std::span<const double> values);

// What --missing gives: spellings for every column, and by their position those like age=99, which serve one.
struct MissingValues {
  std::vector<std::string> everywhere;
  std::map<std::size_t, std::vector<std::string>> by_column;
};

MissingValues split_missing(std::span<const std::string> given, std::span<const std::string> names);

// The user's own spellings of a gap. One that is a number or a date also matches by value: -200 matches -200,0.
class OwnGaps {
 public:
  explicit OwnGaps(std::span<const std::string> spellings);

  // The same, with some more spellings.
  OwnGaps with(std::span<const std::string> spellings) const;

  bool matches(std::string_view trimmed) const;
  // What a cell of each kind is compared with.
  const std::vector<std::string>& texts() const { return texts_; }
  const std::vector<double>& numbers() const { return numbers_; }
  const std::vector<std::int64_t>& seconds() const { return seconds_; }
  // `column` with a gap in place of each cell that matches.
  Column blank(Column column) const;

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
  std::vector<std::int64_t> seconds_;
};

}  // namespace tamis
