#include "tamis/io/csv/shapes.h"

#include <algorithm>
#include <map>

#include "tamis/infer/dates.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/infer/units.h"
#include "tamis/io/csv/formulas.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// Most cells are such as -1.5, and need no closer look.
bool is_plain_decimal(std::string_view cell) {
  eat(cell, "-");
  const auto marks = std::ranges::count_if(cell, [](char c) { return !is_digit(c); });
  return !cell.empty() && cell.size() < 20 && is_digit(cell[0]) &&
         (marks == 0 || (marks == 1 && cell.find('.') != std::string_view::npos));
}

// "date", "number" and a unit, or nothing for a word.
std::string shape_of(std::string_view cell) {
  if (is_plain_decimal(cell)) return "number ";
  if (const auto number = scan_number(without_guard(cell))) return "number " + split_unit(number->unit).base;
  return scan_date(cell) || scan_duration(cell) ? "date" : "";
}

// A gap says nothing of its row. Nor does a cell such as 65+ or 2020 (est.), which may be a name or a value.
bool is_silent(std::string_view cell) {
  if (is_plain_decimal(cell)) return false;
  if (is_gap_word(cell)) return true;
  const std::optional<MarkedNumber> number = scan_marked_number(cell);
  return number && (number->mark != Mark::none || may_be_flag(number->number));
}

}  // namespace

ColumnShapes::ColumnShapes(std::span<const Record> rows) {
  std::size_t width = 0;
  for (const Record& row : rows) width = std::max(width, row.cells.size());
  shapes_.resize(std::min(width, kMostColumns));
  rows = rows.last(std::min(rows.size(), std::max<std::size_t>(4, 20'000 / (width + 1))));
  for (std::size_t j = 0; j < shapes_.size(); ++j) {
    std::map<std::string, std::size_t> counts;
    std::size_t& plain_decimals = counts[shape_of("0")];
    std::size_t cells = 0;
    for (const Record& row : rows) {
      const std::string_view cell = j < row.cells.size() ? trim(row.cells[j]) : "";
      const bool is_plain = is_plain_decimal(cell);
      if (!is_plain && is_silent(cell)) continue;
      ++(is_plain ? plain_decimals : counts[shape_of(cell)]);
      ++cells;
    }
    for (const auto& [shape, count] : counts) {
      if (count > 0 && 3 * count >= 2 * cells) shapes_[j] = shape;
    }
  }
}

bool ColumnShapes::is_value(std::size_t column, std::string_view cell) const {
  return holds_values(column) && shape_of(trim(cell)) == shapes_[column];
}

ColumnShapes::Fit ColumnShapes::fit(const Record& row) const {
  Fit fit;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    if (is_silent(trim(row.cells[j]))) continue;
    if (!holds_values(j)) {
      ++fit.others;
    } else {
      ++(is_value(j, row.cells[j]) ? fit.values : fit.words);
    }
  }
  return fit;
}

}  // namespace tamis
