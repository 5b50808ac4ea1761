#include "tamis/io/workbook/sheet.h"

#include <algorithm>
#include <map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv/csv_writer.h"
#include "tamis/io/csv/shapes.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kMostCells = 200'000'000;  // In the rectangle that holds the filled ones.
constexpr std::size_t kMostText = std::size_t{2} << 30U;
constexpr std::size_t kMostHeaderRows = 6;

// Words, years and months name columns.
bool may_be_name(std::string_view text) {
  const auto number = scan_number(trim(text));
  if (!number) return !is_gap_word(trim(text));
  const std::int64_t whole = number->point ? number->point->whole.value_or(0) : 0;
  return may_be_year(whole) || (whole > 0 && !number->unit.empty() && number->unit != "%");
}

}  // namespace

void Sheet::check_text_size(std::size_t bytes) {
  if (bytes > kMostText) fail("the sheet holds more than the limit of {} GB of text", kMostText >> 30U);
}

void Sheet::add(std::size_t row, std::size_t column, std::string_view text) {
  if (text.empty()) return;
  if (row >= kMostRows || column >= kMostColumns ||
      (row < rows_.size() && !rows_[row].empty() && column <= rows_[row].back().column))
    fail("the workbook is damaged: a cell in row {} is out of place", row + 1);
  rows_.resize(std::max(rows_.size(), row + 1));
  if (rows_[row].empty()) {
    ++filled_rows_;
    rows_[row].reserve(row > 0 ? rows_[row - 1].size() : 0);
  }
  rows_[row].push_back({static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(text.size()), text_.size()});
  check_text_size((text_ += text).size());
  leftmost_ = std::min(leftmost_, column);
  width_ = std::max(width_, column + 1);
  if (filled_rows_ * width_ > kMostCells) fail("the sheet spans more than {} cells, the limit", grouped(kMostCells));
}

void Sheet::merge(const CellRange& range) {
  if (range.top <= range.bottom && range.left <= range.right) merged_.push_back(range);
}

std::string_view Sheet::at(std::size_t row, std::size_t column) const {
  if (row >= rows_.size()) return {};
  const auto found = std::ranges::lower_bound(rows_[row], column, {}, &Cell::column);
  return found != rows_[row].end() && found->column == column ? text_of(*found) : std::string_view();
}

// The first row with two names, or with one that does not start at the left as a title does.
std::size_t Sheet::find_header() const {
  const auto is_header = [&](const std::vector<Cell>& row) {
    const auto names = std::ranges::count_if(row, [&](const Cell& cell) { return !has_colon(text_of(cell)); });
    const auto top = static_cast<std::size_t>(&row - rows_.data());
    return names > 1 || (names == 1 && row[0].column > leftmost_ && top < 100 &&
                         std::ranges::any_of(
                             merged_,
                             [&](const CellRange& range) {
                               return range.top == top && range.left == row[0].column && has_names_below(range);
                             }));
  };
  return static_cast<std::size_t>(std::ranges::find_if(rows_, is_header) - rows_.begin());
}

bool Sheet::has_names_below(const CellRange& range) const {
  if (range.bottom + 1 >= rows_.size() || at(range.top, range.left).empty()) return false;
  const std::vector<Cell>& row = rows_[range.bottom + 1];
  std::size_t names = 0;
  for (auto cell = std::ranges::lower_bound(row, range.left, {}, &Cell::column);
       cell != row.end() && cell->column <= range.right; ++cell, ++names) {
    if (!may_be_name(text_of(*cell))) return false;
  }
  // Words below a merged name may also be data. The rest of their row tells.
  return names > 1 && std::ranges::all_of(row, [&](const Cell& cell) { return may_be_name(text_of(cell)); });
}

std::size_t Sheet::find_header_end(std::size_t top) const {
  std::size_t end = top;
  for (std::size_t row = top; row <= end && end < top + kMostHeaderRows; ++row) {
    for (const CellRange& range : merged_) {
      if (range.top == row) end = std::max(end, range.bottom + (has_names_below(range) ? 1 : 0));
    }
  }
  return end < top + kMostHeaderRows && end + 1 < rows_.size() ? end : top;
}

void Sheet::join_header(Findings& findings) {
  if (merged_.empty()) return;
  const std::size_t top = find_header();
  const std::size_t bottom = find_header_end(top);
  if (bottom == top) return;
  std::vector<std::string> names(width_);
  for (std::size_t row = top; row <= bottom; ++row) {
    std::map<std::size_t, std::size_t> ends;  // Of the row's merged cells, by their first column.
    for (const CellRange& range : merged_) {
      if (range.top == row) ends[range.left] = std::min(range.right + 1, width_);
    }
    std::size_t next = 0;
    for (const Cell& cell : std::exchange(rows_[row], {})) {
      const std::size_t end = ends.contains(cell.column) ? ends[cell.column] : cell.column + 1;
      for (next = std::max<std::size_t>(next, cell.column); next < end; ++next)
        names[next].append(names[next].empty() ? "" : "_").append(shorten(trim(text_of(cell)), 200));
    }
  }
  std::erase_if(merged_, [&](const CellRange& range) { return range.top <= bottom; });
  for (std::size_t column = 0; column < names.size(); ++column) add(bottom, column, names[column]);
  findings.push_back({Topic::layout, "", bottom - top + 1,
                      fmt::format("the merged names in rows {} to {} were joined", top + 1, bottom + 1),
                      hint("header_row", "N")});
}

std::string Sheet::to_csv() const {
  std::vector<CellRange> downwards;
  std::ranges::copy_if(merged_, std::back_inserter(downwards),
                       [](const CellRange& range) { return range.bottom > range.top; });
  std::ranges::sort(downwards, {}, &CellRange::top);
  struct Carried {
    std::string_view text;
    std::size_t end = 0;
  };
  std::vector<Carried> carried(width_);
  auto next = downwards.begin();
  std::string csv;
  csv.reserve(text_.size() + filled_rows_ * width_);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (; next != downwards.end() && next->top == row; ++next) {
      if (next->left < width_) carried[next->left] = {at(row, next->left), next->bottom + 1};
    }
    // Empty columns to the left of the table are left out.
    auto cell = rows_[row].begin();
    for (std::size_t column = leftmost_; !rows_[row].empty() && column < width_; ++column) {
      if (column > leftmost_) csv += ',';
      const bool is_filled = cell != rows_[row].end() && cell->column == column;
      append_quoted(is_filled ? text_of(*cell++) : row < carried[column].end ? carried[column].text : "", ',', csv);
      check_text_size(csv.size());
    }
    csv += '\n';
  }
  return csv;
}

}  // namespace tamis
