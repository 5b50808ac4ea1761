#include "tamis/infer/totals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

template <std::size_t Count>
bool is_one_of(std::string_view cell, const std::array<std::string_view, Count>& labels) {
  if (cell.size() > 16) return false;
  std::string label = fold(cell);
  std::erase_if(label, [](char c) { return c == ' ' || c == ':' || c == '-'; });
  return std::ranges::find(labels, label) != labels.end();
}

void refuse_subtotals(const Levels& levels, const Field& field, const Batch& rows) {
  for (std::size_t code = 0; code < levels.names.size(); ++code) {
    const std::string_view name = levels.names[code];
    const bool may_be =
        name.starts_with("小") || (name.size() >= 8 && to_lower(name[0]) == 's' && to_lower(name[2]) == 'b');
    if (!may_be || !is_one_of(name, std::to_array<std::string_view>({"subtotal", "subtotals", "小计"}))) continue;
    const auto* first = std::ranges::find(levels.codes, static_cast<std::int32_t>(code));
    if (first == levels.codes.end()) continue;
    fail("{} is a row of subtotals. Remove such rows or, if they are data, give --type {}",
         rows.place(static_cast<std::size_t>(first - levels.codes.begin())), in_quotes(field.name + "=category"));
  }
}

// Whether the last value is the sum of several others.
bool ends_in_sum(const Column& column) {
  const std::size_t last = size(column) - 1;
  const double total = to_reals(slice(column, last, 1))[0];
  double sum = 0;
  std::size_t terms = 0;
  for (const double value : to_reals(slice(column, 0, last))) {
    if (std::isnan(value) || value == 0) continue;
    sum += value;
    ++terms;
  }
  return terms >= 3 && total != 0 && std::abs(sum - total) <= 1e-9 * std::abs(total);
}

}  // namespace

bool is_sum_label(std::string_view cell) {
  return is_one_of(cell, std::to_array<std::string_view>({"total", "totals", "grandtotal", "sum", "summe", "gesamt",
                                                          "合计", "总计", "总和", "汇总", "共计", "合計", "總計"}));
}

bool is_mean_label(std::string_view cell) {
  return is_one_of(cell, std::to_array<std::string_view>({"average", "mean", "平均", "平均值"}));
}

void refuse_totals(const Table& table) {
  const Batch& rows = table.rows;
  std::size_t sums = 0;
  std::size_t others = 0;
  std::size_t blanks = 0;
  for (std::size_t j = 0; j < rows.columns.size(); ++j) {
    const Field& field = table.schema.fields[j];
    const auto* levels = std::get_if<Levels>(&rows.columns[j]);
    if (levels != nullptr && !table.kind_given[j]) refuse_subtotals(*levels, field, rows);
    if (is_gap(rows.columns[j], rows.rows - 1)) {
      ++blanks;
    } else if (field.kind == Kind::number && others <= 2) {
      ++(!table.kind_given[j] && ends_in_sum(rows.columns[j]) ? sums : others);
    }
  }
  // One match in a full row can be chance.
  if (sums > others && (sums >= 2 || blanks > 0)) {
    fail(
        "{0} holds the totals of the rows above it. Give --last-row {1} to stop before it, or --last-row {2} if it is "
        "data",
        rows.place(rows.rows - 1), rows.lines[rows.rows - 1] - 1, rows.lines[rows.rows - 1]);
  }
}

}  // namespace tamis
