#include "tamis/stats/distribution_summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/json.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLevels = 12;

double total_of(std::span<const double> counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

DistributionSummary read_summary(JsonReader& entry) {
  DistributionSummary summary;
  entry.has("levels") ? void(summary.levels = entry.texts("levels")) : void(summary.edges = entry.numbers("edges"));
  summary.counts = entry.numbers("counts");
  if (summary.counts.size() != summary.levels.size() + summary.edges.size() + 2 || std::ranges::min(summary.counts) < 0)
    fail("there must be a count for each bin, and one for the gaps");
  return summary;
}

DistributionSummary summarise_numbers(std::span<const double> values) {
  const std::vector<double> sorted = sort_values(values).values;
  DistributionSummary summary;
  std::size_t start = 0;
  const auto cut_at = [&](auto first) {
    const auto place = static_cast<std::size_t>(first - sorted.begin());
    if (place <= start || place == sorted.size()) return;
    summary.edges.push_back(*first);
    summary.counts.push_back(static_cast<double>(place - std::exchange(start, place)));
  };
  for (std::size_t decile = 1; decile < 10 && !sorted.empty(); ++decile) {
    const auto equal = std::ranges::equal_range(sorted, sorted[decile * sorted.size() / 10]);
    cut_at(equal.begin());
    if (10 * equal.size() > sorted.size()) cut_at(equal.end());  // A frequent value is a bin by itself.
  }
  summary.counts.push_back(static_cast<double>(sorted.size() - start));
  const double margin = sorted.empty() ? 0 : sorted.back() / 2 - sorted.front() / 2;
  if (margin > 0 && std::isfinite(sorted.back() + margin) && std::isfinite(sorted.front() - margin)) {
    summary.edges.insert(summary.edges.begin(), sorted.front() - margin);
    summary.edges.push_back(sorted.back() + margin);
    summary.counts.insert(summary.counts.begin(), 0);
    summary.counts.push_back(0);
  }
  summary.counts.push_back(static_cast<double>(values.size() - sorted.size()));
  return summary;
}

DistributionSummary summarise_levels(const LevelCounts& counts) {
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  DistributionSummary summary;
  double others = 0;
  for (const auto& [level, count] : ranked) {
    if (level.empty()) continue;
    const bool is_named = summary.levels.size() < kMostLevels && count >= 5;
    if (is_named) summary.levels.push_back(level);
    (is_named ? summary.counts.emplace_back() : others) += static_cast<double>(count);
  }
  summary.counts.push_back(others);
  summary.counts.push_back(counts.contains("") ? static_cast<double>(counts.at("")) : 0);
  return summary;
}

double stability_index(std::span<const double> expected, std::span<const double> found) {
  const double added = 0.5 * static_cast<double>(found.size());
  double index = 0;
  for (std::size_t bin = 0; bin < found.size(); ++bin) {
    if (expected[bin] + found[bin] == 0) continue;
    const double before = (expected[bin] + 0.5) / (total_of(expected) + added);
    const double now = (found[bin] + 0.5) / (total_of(found) + added);
    index += (now - before) * std::log(now / before);
  }
  return index;
}

bool differ_beyond_chance(std::span<const double> expected, std::span<const double> found) {
  const double all = total_of(expected) + total_of(found);
  double statistic = 0;
  for (const std::span<const double> counts : {expected, found}) {
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      if (counts[bin] > 0)
        statistic += 2 * counts[bin] * std::log(counts[bin] / total_of(counts) * all / (expected[bin] + found[bin]));
    }
  }
  return found.size() > 1 && chi_square_z(statistic, static_cast<double>(found.size() - 1)) > 4.27;
}

}  // namespace tamis
