#include "tamis/io/closing.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/totals.h"
#include "tamis/io/layout.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// The label of the last row, if no row above has it and the row otherwise holds only numbers.
std::optional<std::string_view> closing_label(std::span<const Record> records) {
  if (records.size() < 3 || records.back().filled() < 2) return std::nullopt;
  const auto& cells = records.back().cells;
  const auto label =
      std::ranges::find_if(cells, [](std::string_view cell) { return is_sum_label(cell) || is_mean_label(cell); });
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

bool has_colon(const Record& record) {
  return record.cells[0].find(':') != std::string_view::npos || record.cells[0].find("：") != std::string_view::npos;
}

}  // namespace

std::size_t count_closing_notes(std::span<const Record> records, std::size_t width) {
  const auto is_lone_word = [](const Record& record) {
    const std::string_view cell = trim(record.cells[0]);
    return record.fault.empty() && record.used() == 1 && !scan_number(cell) && !scan_date(cell);
  };
  std::size_t first = records.size();
  while (width > 1 && first > 0 && is_lone_word(records[first - 1])) --first;
  if (first == 0) return 0;
  const std::span<const Record> table = records.first(first);
  if (const auto label = closing_label(table); label && (is_sum_label(*label) || has_colon(records.back())))
    return records.size() - first;
  const ColumnShapes shapes(table.last(std::min<std::size_t>(first, 20)));
  for (; first < records.size(); ++first) {
    const Record& record = records[first];
    const bool is_set_off = record.line > records[first - 1].line + 1 && (width > 2 || record.cells.size() < width);
    if (is_set_off || shapes.fit(record).words > 0 || record.cells[0].starts_with("```")) break;
  }
  return records.size() - first;
}

std::size_t count_closing_totals(std::span<const Record> records, bool is_whole) {
  std::size_t rows = records.size();
  while (closing_label(records.first(rows))) --rows;
  for (std::size_t i = records.size(); i-- > rows;) {
    const bool is_sum = is_sum_label(*closing_label(records.first(i + 1)));
    const auto bears_out = [&](char decimal) {
      const Agreement found = agreement(records[i], records.first(rows), is_whole, decimal);
      return is_sum ? found.sums > 0 : found.numbers > 0 && found.means == found.numbers;
    };
    if (bears_out('.') || bears_out(',')) continue;
    if (!is_sum && is_whole && i == rows) return records.size() - i - 1;  // Average is a common grade.
    fail(
        "line {0} is labelled as a row of totals, which its numbers do not bear out. Give --last-row {1} to stop "
        "before it, or --last-row {0} if it is data",
        records[i].line, records[rows - 1].line);
  }
  return records.size() - rows;
}

}  // namespace tamis
