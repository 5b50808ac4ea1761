#include "tamis/infer/century.h"

#include <algorithm>
#include <vector>

#include "tamis/table/schema.h"

namespace tamis {

std::optional<int> find_first_year(const std::bitset<100>& used) {
  constexpr int kLastOfThisCentury = 35;
  constexpr int kFirstOfLastCentury = kUsualFirstYear % 100;
  const auto is_unclear = [](int year) { return year > kLastOfThisCentury && year < kFirstOfLastCentury; };
  struct Step {
    int length;
    int from;
  };
  std::vector<int> years;
  for (int year = 0; year < 100; ++year) {
    if (used[static_cast<std::size_t>(year)]) years.push_back(year);
  }
  std::vector<Step> steps;
  for (std::size_t i = 0; i < years.size(); ++i)
    steps.push_back({(i + 1 < years.size() ? years[i + 1] : years[0] + 100) - years[i], years[i]});
  std::ranges::stable_sort(steps, std::greater(), &Step::length);
  const bool is_one_run =
      steps.size() == 1 || (steps.size() > 1 && steps[0].length >= std::max(8, 3 * steps[1].length));
  if (!is_one_run) return std::ranges::none_of(years, is_unclear) ? std::optional(kUsualFirstYear) : std::nullopt;
  const auto [length, end] = steps[0];
  // 25 to 60 may be births or the days on which loans fall due.
  const int start = (end + length) % 100;
  if (is_unclear(end) || (start >= 15 && start <= kLastOfThisCentury && end >= kFirstOfLastCentury && end < 70))
    return std::nullopt;
  // New rows are more often later than earlier.
  const int last = (end < kFirstOfLastCentury ? 2000 : 1900) + end + 3 * (length - 1) / 4;
  return std::min(last - 99, kUsualFirstYear);
}

}  // namespace tamis
