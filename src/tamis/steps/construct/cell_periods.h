// Puts rates such as "2万/月" and "30万/年" into one period.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/expr/expression.h"

namespace tamis {

enum class TimeUnit : std::uint8_t { unstated, year, month, week, day, hour };

inline constexpr auto kTimeUnitNames =
    std::to_array<std::string_view>({"unstated", "year", "month", "week", "day", "hour"});

struct CellPeriod {
  std::string pattern;                    // Its first group is the cell's word for its period. Empty if it is no rate.
  TimeUnit per = TimeUnit::unstated;      // In which the number is given.
  TimeUnit implied = TimeUnit::unstated;  // That of a cell without such a word.
};

// Of a period that follows what `lead` matches.
std::string period_pattern(std::string_view lead);

// The periods that deserve a column, the commonest first, or none if no cell states one. There is a word, a number and
// a share of the rows for each distinct cell.
std::vector<CellPeriod> find_periods(const std::string& pattern, const Levels& words, std::span<const double> numbers,
                                     std::span<const double> shares, double least_share);

// Years and months convert. A month has no fixed number of paid days or hours, so other periods give a gap.
Expr in_period(const Expr& cells, const Expr& number, const CellPeriod& period);

}  // namespace tamis
