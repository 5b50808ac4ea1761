#include "tamis/stats/far_clusters.h"

#include <algorithm>
#include <cmath>

namespace tamis {
namespace {

constexpr std::size_t kSteps = 10;
constexpr std::size_t kFewValues = 3;
constexpr std::size_t kMostClusters = 3;  // At each end.

// The distinct values from one end, turned so that they rise.
struct DistinctValues {
  std::vector<double> values;
  std::vector<std::size_t> before = {0};  // The count of the cells before each, and then of all.

  DistinctValues(std::span<const double> sorted, double sign) {
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      const double value = sign * sorted[sign > 0 ? i : sorted.size() - 1 - i] / 4;  // So that differences are finite.
      if (values.empty() || value != values.back()) values.push_back(value), before.push_back(i);
      before.back() = i + 1;
    }
  }

  std::size_t count(std::size_t first, std::size_t last) const { return before[last] - before[first]; }

  // Whether the values from `cut` on are far from those before it, of which the lowest twentieth may be far too.
  bool is_cut(std::size_t cut) const {
    const double gap = values[cut] - values[cut - 1];
    const std::size_t steps = std::min(kSteps, cut - 1);
    if (gap <= kSteps * (values[cut - 1] - values[cut - 1 - steps]) / static_cast<double>(steps)) return false;
    // Nor is the next rung of a ladder such as 1,000, 5,000, 10,000, 50,000.
    for (std::size_t i = cut - 1; i > 0 && i + 3 >= cut && values[i - 1] > 0; --i) {
      if (values[cut] / values[cut - 1] < std::pow(values[i] / values[i - 1], 1.5)) return false;
    }
    const auto low = std::ranges::upper_bound(before, before[cut] / 20) - before.begin() - 1;
    return gap > values[cut - 1] - values[static_cast<std::size_t>(low)];
  }

  // A wide run of many values is a mode with its own detail, which must stay.
  bool is_cluster(std::size_t first, std::size_t last, std::size_t cut) const {
    const std::size_t all = before.back();
    const std::size_t cells = count(first, last);
    if (cells < std::max<std::size_t>(3, all / 1000)) return false;
    if (last - first == 1) return cut > 2 || 4 * cells <= all;
    if (last - first <= kFewValues) return 4 * cells <= all && cells >= 2 * (last - first);
    return 8 * cells <= all && cells >= 10 && 100 * (values[last - 1] - values[first]) <= values[cut] - values[cut - 1];
  }
};

std::vector<FarCluster> clusters_at_end(std::span<const double> sorted, double sign) {
  const DistinctValues distinct(sorted, sign);
  std::vector<FarCluster> clusters;
  for (std::size_t cut = 2; cut < distinct.values.size() && clusters.empty(); ++cut) {
    if (distinct.before[cut] < std::max<std::size_t>(10, sorted.size() / 100) || !distinct.is_cut(cut)) continue;
    const double margin = (distinct.values[cut] - distinct.values[cut - 1]) / 20;
    std::size_t clustered = 0;
    for (std::size_t first = cut, last = cut; first < distinct.values.size(); first = last) {
      for (++last; last < distinct.values.size() && distinct.values[last] - distinct.values[last - 1] <= 2 * margin;
           ++last) {
      }
      if (!distinct.is_cluster(first, last, cut)) continue;
      const auto [least, greatest] =
          std::minmax({4 * sign * distinct.values[first] + 0.0, 4 * sign * distinct.values[last - 1] + 0.0});
      clustered += clusters.emplace_back(least, greatest, 4 * margin, distinct.count(first, last)).count;
    }
    // Otherwise they are only some of a long tail.
    if (clusters.size() > kMostClusters || 3 * clustered < 2 * distinct.count(cut, distinct.values.size()))
      clusters.clear();
  }
  return clusters;
}

}  // namespace

FarClusters find_far_clusters(std::span<const double> sorted) {
  FarClusters found;
  for (const double sign : {1.0, -1.0}) {
    for (const FarCluster& cluster : clusters_at_end(sorted, sign)) {
      found.clusters.push_back(cluster);
      sorted = sign > 0 ? std::span(sorted.begin(), std::ranges::lower_bound(sorted, cluster.least))
                        : std::span(std::ranges::upper_bound(sorted, cluster.greatest), sorted.end());
    }
  }
  std::ranges::sort(found.clusters, {}, &FarCluster::least);
  if (!sorted.empty()) found.median = sorted[sorted.size() / 2];
  return found;
}

}  // namespace tamis
