#include "tamis/infer/totals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/stats/kernels.h"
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
    fail("{} is a row of subtotals. Remove such rows or, if they are data, give {}",
         rows.place(static_cast<std::size_t>(first - levels.codes.begin())), hint("type", "category", field.name));
  }
}

}  // namespace

bool is_sum_label(std::string_view cell) {
  return is_one_of(cell, std::to_array<std::string_view>({"total", "totals", "grandtotal", "sum", "summe", "gesamt",
                                                          "合计", "总计", "总和", "汇总", "共计", "合計", "總計"}));
}

bool is_mean_label(std::string_view cell) {
  return is_one_of(cell, std::to_array<std::string_view>({"average", "mean", "平均", "平均值"}));
}

Totals::Totals(std::vector<Field> fields, std::vector<bool> kind_given)
    : fields_(std::move(fields)), kind_given_(std::move(kind_given)) {
  constexpr std::size_t kMostSums = 16;
  for (std::size_t j = 0; j < fields_.size() && sums_.size() < kMostSums; ++j) {
    if (fields_[j].kind == Kind::number && !fields_[j].passed) sums_[j] = {};
  }
}

void Totals::update(const Batch& typed, const Job& job) {
  job.sized_for(typed.rows * sums_.size()).for_each(fields_.size(), [&](std::size_t j) {
    const auto* levels = std::get_if<Levels>(&typed.columns[j]);
    if (levels != nullptr && !kind_given_[j]) refuse_subtotals(*levels, fields_[j], typed);
    if (!sums_.contains(j)) return;
    const Reals values = to_reals(typed.columns[j]);
    sums_.at(j).total += deviations_from(values, 1, 0).sum;
    sums_.at(j).terms += count_outside(values, 0, 0);
  });
  if (typed.rows > 0) last_ = slice(typed, typed.rows - 1, 1);
}

void Totals::check_last_row(std::span<const std::size_t> unnamed) const {
  std::size_t sums = 0;
  std::size_t others = 0;
  std::size_t blanks = 0;
  for (std::size_t j = 0; j < fields_.size(); ++j) {
    if (is_gap(last_.columns[j], 0)) {
      blanks += std::ranges::binary_search(unnamed, j) ? 0 : 1;
    } else if (sums_.contains(j) && others <= 2) {
      const double last = to_reals(last_.columns[j])[0];
      const auto [total, terms] = sums_.at(j);
      ++(!kind_given_[j] && terms > 3 && last != 0 && std::abs(total - 2 * last) <= 1e-9 * std::abs(last) ? sums
                                                                                                          : others);
    }
  }
  // One match in a full row can be chance.
  if (sums > others && (sums >= 2 || blanks > 0)) {
    fail("{} holds the totals of the rows above it. Give {} to stop before it, or {} if it is data", last_.place(0),
         hint("last_row", last_.position(0) % kLinesInPart - 1), hint("last_row", last_.position(0) % kLinesInPart));
  }
}

}  // namespace tamis
