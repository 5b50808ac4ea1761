#include "tamis/infer/placeholders.h"

#include <algorithm>
#include <chrono>

#include "tamis/base/words.h"

namespace tamis {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostPlaceholders = 3;  // At each end of a column.

std::chrono::year_month_day date_of(double day) {
  return std::chrono::sys_days(std::chrono::days(static_cast<std::int64_t>(std::clamp(day, -1e7, 1e7))));
}

bool is_absurd(double day) { return date_of(day).year() <= 1y || date_of(day).year() >= 2999y; }

// The ends of the calendars of databases, spreadsheets, Unix and pandas, and those that people choose.
bool is_usual(double day) {
  constexpr std::array kUsual = {1677y / 9 / 21,  1753y / 1 / 1, 1800y / 1 / 1,   1899y / 12 / 30, 1899y / 12 / 31,
                                 1900y / 1 / 1,   1901y / 1 / 1, 1969y / 12 / 31, 1970y / 1 / 1,   2099y / 1 / 1,
                                 2099y / 12 / 31, 2100y / 1 / 1, 2199y / 12 / 31, 2262y / 4 / 11};
  return is_absurd(day) || std::ranges::count(kUsual, date_of(day)) > 0;
}

// `days` rise from one end of the column. A usual placeholder counts if it is over a year, and ten mean steps, away.
std::size_t count_placeholders(std::span<const ValueCount> days, double sign) {
  std::size_t count = 0;
  while (count + 1 < days.size() && count < kMostPlaceholders && is_usual(sign * days[count].value)) ++count;
  for (; count > 0 && !is_absurd(sign * days[count - 1].value); --count) {
    const double step = (days.back().value - days[count].value) /
                        static_cast<double>(std::max<std::size_t>(1, days.size() - count - 1));
    if (days[count].value - days[count - 1].value > std::max(366.0, 10 * step)) break;
  }
  return count;
}

}  // namespace

void find_placeholders(Field& field, ColumnStatistics& statistics, Findings& findings, std::size_t staying) {
  for (const double sign : {1.0, -1.0}) {
    const std::span days = (sign > 0 ? statistics.least : statistics.greatest).values();
    for (const auto& [value, count] : days.first(count_placeholders(days, sign))) {
      const double day = sign * value + 0.0;
      if (std::ranges::count(field.sentinels, day) > 0 || (day > 0 && is_absurd(day) && count >= staying)) continue;
      field.sentinels.push_back(day);
      statistics.gaps += count;
      const auto seconds = static_cast<std::int64_t>(day) * 86'400;
      std::string text;
      append_cell(Times{Integers({&seconds, 1}, nullptr), 1, Clock::date}, 0, text);
      findings.push_back({Topic::codes, field.name, count,
                          fmt::format("{} stands for a gap in {}", text, counted(count, "cell")), hint("keep_codes"),
                          kGap});
    }
  }
}

}  // namespace tamis
