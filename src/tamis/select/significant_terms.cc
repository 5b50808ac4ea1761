#include "tamis/select/significant_terms.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

constexpr double kFalseDiscoveries = 0.2;

// From 0 to 1, with equal values sharing their mean. Unlike the values, they have no long tail to mislead the test.
std::vector<double> ranks_of(std::span<const double> values) {
  const Sorted sorted = sort_values(values);
  std::vector<double> ranks(values.size());
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = last) {
    while (last < ranks.size() && sorted.values[last] == sorted.values[first]) ++last;
    for (std::size_t i = first; i < last; ++i)
      ranks[sorted.rows[i]] = static_cast<double>(first + last) / static_cast<double>(2 * ranks.size());
  }
  return ranks;
}

// The likelihood-ratio statistic of a two-by-two table. For rare terms and classes it is far nearer χ² than n·r² is.
double g_statistic(double both, double with_term, double in_class, double rows) {
  const auto part = [](double count) { return count > 0 ? count * std::log(count) : 0; };
  return 2 * (part(both) + part(with_term - both) + part(in_class - both) + part(rows - with_term - in_class + both) -
              part(with_term) - part(rows - with_term) - part(in_class) - part(rows - in_class) + part(rows));
}

}  // namespace

std::vector<SignificantTerm> significant_terms(const SparseLines& counts, const Labels& labels,
                                               std::span<const std::uint64_t> keys) {
  const std::size_t width = counts.length;
  std::vector<double> documents(width);
  const std::vector<double> y = labels.classes == 0 ? ranks_of(labels.values) : std::vector<double>(counts.count(), 1);
  // The rows of each target that is tried. Those of other classes have a y of 0.
  std::map<std::size_t, std::vector<std::size_t>> members;
  std::set<std::pair<std::uint64_t, double>> met;
  for (std::size_t row = 0; row < counts.count(); ++row) {
    if (!met.emplace(keys[row], labels.values[row]).second) continue;
    members[labels.classes == 0 ? 0 : labels.class_at(row)].push_back(row);
    for (std::size_t at = counts.start(row); at < counts.start(row + 1); ++at) ++documents[counts.places[at]];
  }
  const auto rows = static_cast<double>(met.size());
  if (labels.classes == 2) members.erase(0);

  std::vector<std::pair<double, SignificantTerm>> found(width);
  for (const auto& [target, own] : members) {
    std::vector<double> sums(width);
    double total = 0;
    double squares = 0;
    for (const std::size_t row : own) {
      total += y[row];
      squares += y[row] * y[row];
      for (std::size_t at = counts.start(row); at < counts.start(row + 1); ++at) sums[counts.places[at]] += y[row];
    }
    for (std::size_t term = 0; term < width; ++term) {
      const double spread = (squares - total * total / rows) * documents[term] * (1 - documents[term] / rows);
      const double r = spread > 1e-9 ? (sums[term] - documents[term] * total / rows) / std::sqrt(spread) : 0;
      // In single precision, so that the order of the rows does not part equal terms.
      const auto statistic = static_cast<float>(
          labels.classes == 0 ? rows * r * r : g_statistic(sums[term], documents[term], total, rows));
      if (statistic > found[term].first) found[term] = {statistic, {term, r, target}};
    }
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& entry) { return entry.first; });
  const double step = kFalseDiscoveries / static_cast<double>(width * members.size());
  while (!found.empty() && std::erfc(std::sqrt(found.back().first / 2)) > step * static_cast<double>(found.size()))
    found.pop_back();
  std::vector<SignificantTerm> terms;
  terms.reserve(found.size());
  for (const auto& entry : found) terms.push_back(entry.second);
  return terms;
}

}  // namespace tamis
