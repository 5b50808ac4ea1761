#include "tamis/steps/construct/cell_periods.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include <fmt/ranges.h>

#include "tamis/infer/level_index.h"

namespace tamis {
namespace {

using enum TimeUnit;
using Word = std::pair<std::string_view, TimeUnit>;

constexpr auto kWords = std::to_array<Word>({{"小时", hour},
                                             {"时", hour},
                                             {"hour", hour},
                                             {"hr", hour},
                                             {"天", day},
                                             {"日", day},
                                             {"day", day},
                                             {"周", week},
                                             {"week", week},
                                             {"月", month},
                                             {"month", month},
                                             {"mo", month},
                                             {"年", year},
                                             {"year", year},
                                             {"yr", year}});

// The cells of one period.
struct Group {
  double share = 0;
  double logs = 0;  // Weighted by the shares.

  double mean_log() const { return logs / share; }
};

// The period whose numbers are about as large as those of the cells that state none.
TimeUnit implied_period(const std::map<TimeUnit, Group>& groups) {
  if (!groups.contains(unstated))
    return std::ranges::max_element(groups, {}, [](const auto& own) { return own.second.share; })->first;
  std::map<TimeUnit, double> sizes;
  for (const auto& [unit, group] : groups) {
    if (unit != unstated) sizes[unit] = group.mean_log();
  }
  if (sizes.contains(year)) sizes.emplace(month, sizes[year] - std::log(12));
  if (sizes.contains(month)) sizes.emplace(year, sizes[month] + std::log(12));
  const auto distance = [&](const auto& own) { return std::abs(own.second - groups.at(unstated).mean_log()); };
  const auto nearest = *std::ranges::min_element(sizes, {}, distance);
  return distance(nearest) <= std::log(12) / 2 ? nearest.first : unstated;
}

double divisor(TimeUnit from, TimeUnit to) {
  if (from == to) return 1;
  if (from == year && to == month) return 12;
  return from == month && to == year ? 1.0 / 12 : kGap;
}

}  // namespace

std::string period_pattern(std::string_view lead) {
  return fmt::format("{}(?:以[上下]|起)?/ ?({})(?:[^a-zA-Z]|$)", lead, fmt::join(std::views::keys(kWords), "|"));
}

std::vector<CellPeriod> find_periods(const std::string& pattern, const Levels& words, std::span<const double> numbers,
                                     std::span<const double> shares, double least_share) {
  std::map<TimeUnit, Group> groups;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (std::isnan(numbers[i]) || numbers[i] <= 0) continue;
    const auto* word = std::ranges::find(kWords, words[i], &Word::first);
    Group& group = groups[word == kWords.end() ? unstated : word->second];
    group.share += shares[i];
    group.logs += shares[i] * std::log(numbers[i]);
  }
  if (groups.size() == groups.count(unstated)) return {};
  const TimeUnit implied = implied_period(groups);
  std::map<TimeUnit, double> by_column;
  const bool has_months = implied == month || groups.contains(month);
  for (const auto& [stated, group] : groups) {
    const TimeUnit unit = stated == unstated ? implied : stated;
    by_column[unit == year && has_months ? month : unit] += group.share;
  }
  std::vector<CellPeriod> periods;
  periods.reserve(by_column.size());
  for (const auto& entry : by_column) periods.push_back({pattern, entry.first, implied});
  std::ranges::stable_sort(periods, std::greater(), [&](const CellPeriod& own) { return by_column.at(own.per); });
  while (periods.size() > 1 && by_column.at(periods.back().per) < least_share) periods.pop_back();
  return periods;
}

Expr in_period(const Expr& cells, const Expr& number, const CellPeriod& period) {
  std::vector<std::string> words;
  std::vector<double> divisors = {divisor(period.implied, period.per)};
  for (const auto& [word, unit] : kWords) {
    words.emplace_back(word);
    divisors.push_back(divisor(unit, period.per));
  }
  return expr::divide(number, expr::lookup(expr::regexp_extract(cells, period.pattern, 1),
                                           std::make_shared<LevelIndex>(std::move(words)), Reals::copy_of(divisors)));
}

}  // namespace tamis
