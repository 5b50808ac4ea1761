#include "tamis/io/csv/closing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/totals.h"
#include "tamis/io/csv/shapes.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// A label such as 人民币合计 or "Total amount", which may also be the name of something.
bool has_sum_word(std::string_view cell) {
  cell = trim(cell);
  return cell.size() <= 40 &&
         (cell.find("合计") != std::string_view::npos || cell.find("总计") != std::string_view::npos ||
          is_sum_label(cell.substr(0, cell.find(' '))) || is_sum_label(cell.substr(cell.rfind(' ') + 1)));
}

bool may_label_totals(std::string_view cell) { return has_sum_word(cell) || is_sum_label(cell) || is_mean_label(cell); }

// The label of the last row, if no row above has it and the row otherwise holds only numbers.
std::optional<std::string_view> closing_label(std::span<const Record> records) {
  if (records.size() < 3 || records.back().filled() < 2) return std::nullopt;
  const auto& cells = records.back().cells;
  const auto label = std::ranges::find_if(cells, may_label_totals);
  if (label == cells.end()) return std::nullopt;
  const auto column = static_cast<std::size_t>(label - cells.begin());
  const auto fits = [&](std::string_view cell) {
    return cell == *label || is_gap_word(trim(cell)) || scan_number(trim(cell));
  };
  const auto has_label = [&](const Record& row) { return column < row.cells.size() && row.cells[column] == *label; };
  if (!std::ranges::all_of(cells, fits) || std::ranges::any_of(records.first(records.size() - 1), has_label))
    return std::nullopt;
  return *label;
}

// How many of a row's numbers are the sums, or the means, of the rows above.
struct Agreement {
  std::size_t numbers = 0;
  std::size_t sums = 0;
  std::size_t means = 0;
};

Agreement agreement(const Record& row, std::span<const Record> above, bool is_whole, char decimal) {
  const auto value = [&](const Record& record, std::size_t j) -> std::optional<Number> {
    const auto number = j < record.cells.size() ? scan_number(trim(record.cells[j])) : std::nullopt;
    return number ? number->with(decimal) : std::nullopt;
  };
  Agreement found;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    const std::optional<Number> own = value(row, j);
    if (!own) continue;
    double sum = 0;
    double count = 0;
    for (const Record& record : above) {
      if (const auto number = value(record, j)) {
        sum += number->real;
        ++count;
      }
    }
    const auto near = [&](double expected) { return std::abs(own->real - expected) <= 0.005 * std::abs(expected); };
    ++found.numbers;
    found.sums += sum != 0 && (is_whole ? near(sum) : own->real / sum >= 1) ? 1 : 0;
    found.means += is_whole && count > 0 && (near(sum / count) || own->real == std::round(sum / count)) ? 1 : 0;
  }
  return found;
}

bool is_labelled(const Record& record) { return has_colon(record.cells[0]); }

bool has_note_word(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>({"注", "来源", "说明", "制表", "导出", "单位", "时间", "日期",
                                                           "Source", "SOURCE", "Note", "NOTE", "Legend", "http"});
  return std::ranges::any_of(kWords, [&](std::string_view word) { return cell.find(word) < 16; });
}

// Whether a line opens as none of the rows above it does: with a colon, or at greater length. One that has all its
// separators may be a row that is only named so far, and needs more to show for it.
bool reads_like_note(const Record& record, std::span<const Record> above, bool is_set_off, bool is_full) {
  const std::size_t length = record.cells[0].size();
  std::size_t longest = 0;
  for (const Record& row : above) longest = std::max(longest, row.cells[0].size());
  const bool is_worded = has_note_word(record.cells[0]);
  const bool has_own_label = is_labelled(record) && std::ranges::none_of(above, is_labelled);
  if (length >= 40 && length > 3 * longest) return true;
  if (!is_full || is_worded) return is_set_off || has_own_label;
  return is_set_off && (has_own_label || (length >= 20 && length > longest));
}

// A note's own commas may split it into any number of cells.
bool may_be_note(const Record& record, const TextLayout& layout) {
  const std::size_t width = layout.names.size();
  const std::string_view cell = trim(record.cells[0]);
  const bool is_legend = width > 3 && record.used() == 2 && (cell.ends_with(':') || cell.ends_with("："));
  return record.fault.empty() && !scan_number(cell) && !scan_date(cell) &&
         (record.used() == 1 || is_legend ||
          (!cell.empty() && !has_sum_word(cell) &&
           (record.cells.size() < layout.fewest_cells || record.used() > width)));
}

}  // namespace

bool may_close(const Record& last, const TextLayout& layout) {
  return may_be_note(last, layout) || std::ranges::any_of(last.cells, may_label_totals);
}

std::size_t count_closing_notes(std::span<const Record> records, const TextLayout& layout) {
  const std::size_t width = layout.names.size();
  std::size_t first = records.size();
  while (width > 1 && first > 0 && may_be_note(records[first - 1], layout)) --first;
  if (first == 0) return 0;
  const std::span<const Record> table = records.first(first);
  if (const auto label = closing_label(table); label && (is_sum_label(*label) || is_labelled(records.back())))
    return records.size() - first;
  const std::span<const Record> above = table.last(std::min<std::size_t>(first, 20));
  const ColumnShapes shapes(above);
  for (; first < records.size(); ++first) {
    const Record& record = records[first];
    const bool is_set_off = record.line > records[first - 1].line + 1 && (width > 2 || record.cells.size() < width);
    const bool is_unlike = record.used() == 1 && shapes.fit(record).words > 0;
    if (is_unlike ||
        reads_like_note(record, above, is_set_off && shapes.fit(record).values == 0, record.cells.size() == width) ||
        record.cells[0].starts_with("```"))
      break;
  }
  return records.size() - first;
}

std::size_t count_closing_totals(std::span<const Record> records, const TextLayout& layout, bool is_whole) {
  std::size_t rows = records.size();
  while (closing_label(records.first(rows))) --rows;
  for (std::size_t i = records.size(); i-- > rows;) {
    const std::string_view label = *closing_label(records.first(i + 1));
    const bool is_sum = is_sum_label(label);
    if (!is_mean_label(label) && records[i].cells.size() < layout.fewest_cells) continue;  // Too short for a row.
    const auto bears_out = [&](char decimal) {
      const Agreement found = agreement(records[i], records.first(rows), is_whole, decimal);
      if (is_mean_label(label)) return found.numbers > 0 && found.means == found.numbers;
      return found.sums > 0 && (is_sum || 2 * found.sums > found.numbers);
    };
    if (bears_out('.') || bears_out(',')) continue;
    // Average is a common grade, and Total Recall a film.
    if (!is_sum && (!is_mean_label(label) || (is_whole && i == rows))) return records.size() - i - 1;
    fail(
        "line {} is labelled as a row of totals, which its numbers do not bear out. Give {} to stop before it, or {} "
        "if it is data",
        records[i].line, hint("last_row", records[rows - 1].line), hint("last_row", records[i].line));
  }
  return records.size() - rows;
}

}  // namespace tamis
