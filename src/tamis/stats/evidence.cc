#include "tamis/stats/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "tamis/stats/moments.h"
#include "tamis/stats/sorting.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kFineBins = 40;
constexpr double kImpossible = -std::numeric_limits<double>::infinity();

// Joins neighbouring fine bins by dynamic programming.
class BinSearch {
 public:
  // The rows and the summed target before each cut.
  BinSearch(std::vector<double> rows, std::vector<double> sums, const MonotoneBins& wanted)
      : rows_(std::move(rows)), sums_(std::move(sums)), cuts_(rows_.size()), wanted_(wanted) {}

  struct Found {
    double worth = kImpossible;
    std::vector<std::size_t> cuts;
  };

  Found best(double direction) const {
    // For each number of bins, and each start and end of the last.
    std::vector<std::vector<Entry>> tables(1, std::vector<Entry>(cuts_ * cuts_));
    for (std::size_t end = 1; end < cuts_; ++end) tables[0][end].worth = worth(0, end);
    Found found;
    while (tables.size() < std::min(wanted_.most, cuts_ - 1)) {
      tables.push_back(with_another_bin(tables.back(), direction));
      for (std::size_t start = 1; start + 1 < cuts_; ++start) {
        if (const double total = tables.back()[start * cuts_ + cuts_ - 1].worth; total > found.worth)
          found = {total, trace(tables, start)};
      }
    }
    return found;
  }

 private:
  struct Entry {
    double worth = kImpossible;
    std::size_t earlier_start = 0;
  };

  double mean(std::size_t start, std::size_t end) const {
    return (sums_[end] - sums_[start]) / (rows_[end] - rows_[start]);
  }

  double worth(std::size_t start, std::size_t end) const {
    const double rows = rows_[end] - rows_[start];
    const double sum = sums_[end] - sums_[start];
    if (rows < wanted_.least_share * rows_.back()) return kImpossible;
    if (!wanted_.counts_events) return sum * sum / rows;
    return information_part(std::max(sum, 0.5) / sums_.back(),
                            std::max(rows - sum, 0.5) / (rows_.back() - sums_.back()));
  }

  std::vector<Entry> with_another_bin(const std::vector<Entry>& before, double direction) const {
    std::vector<Entry> table(cuts_ * cuts_);
    for (std::size_t start = 1; start < cuts_; ++start) {
      for (std::size_t end = start + 1; end < cuts_; ++end) {
        Entry& entry = table[start * cuts_ + end];
        for (std::size_t earlier = 0; earlier < start; ++earlier) {
          const double so_far = before[earlier * cuts_ + start].worth;
          if (so_far > entry.worth && direction * (mean(start, end) - mean(earlier, start)) > 0)
            entry = {so_far, earlier};
        }
        if (entry.worth > kImpossible) entry.worth += worth(start, end);
      }
    }
    return table;
  }

  std::vector<std::size_t> trace(const std::vector<std::vector<Entry>>& tables, std::size_t start) const {
    std::vector<std::size_t> cuts(tables.size() - 1);
    for (std::size_t bin = cuts.size(), end = cuts_ - 1; bin > 0; --bin) {
      cuts[bin - 1] = start;
      end = std::exchange(start, tables[bin][start * cuts_ + end].earlier_start);
    }
    return cuts;
  }

  std::vector<double> rows_;
  std::vector<double> sums_;
  std::size_t cuts_;
  MonotoneBins wanted_;
};

}  // namespace

double information_part(double event_share, double other_share) {
  return (event_share - other_share) * std::log(event_share / other_share);
}

double information_value(std::span<const std::size_t> bins, std::span<const double> classes, double event) {
  std::vector<std::array<double, 2>> counts(bins.empty() ? 0 : std::ranges::max(bins) + 1);
  std::array<double, 2> totals{};
  for (std::size_t row = 0; row < bins.size(); ++row) {
    ++counts[bins[row]][classes[row] == event ? 0 : 1];
    ++totals[classes[row] == event ? 0 : 1];
  }
  double value = 0;
  for (const auto& [events, others] : counts) {
    if (events + others > 0 && totals[0] > 0 && totals[1] > 0)
      value += information_part(std::max(events, 0.5) / totals[0], std::max(others, 0.5) / totals[1]);
  }
  return value;
}

std::vector<std::size_t> even_cuts(std::span<const double> sorted, std::size_t bins) {
  std::vector<std::size_t> cuts = {0};
  for (std::size_t bin = 1; bin <= bins && !sorted.empty(); ++bin) {
    const std::size_t last = std::max<std::size_t>(1, bin * sorted.size() / bins) - 1;
    const auto equal = std::ranges::equal_range(sorted, sorted[last]);
    // A value that fills a bin by itself shares none with the values below it.
    for (const auto cut : {equal.size() * bins > sorted.size() ? equal.begin() : equal.end(), equal.end()}) {
      if (const auto place = static_cast<std::size_t>(cut - sorted.begin()); place > cuts.back()) cuts.push_back(place);
    }
  }
  return cuts;
}

std::vector<double> monotone_edges(std::span<const double> values, std::span<const double> target,
                                   const MonotoneBins& wanted) {
  const Moments moments(target);
  if (moments.deviation() == 0) return {};
  std::vector<double> scaled(target.begin(), target.end());
  if (!wanted.counts_events) to_z_scores(target, moments, scaled);
  const Sorted sorted = sort_values(values);
  const std::vector<std::size_t> cuts = even_cuts(sorted.values, kFineBins);
  std::vector<double> sums(cuts.size());
  for (std::size_t bin = 1; bin < cuts.size(); ++bin) {
    sums[bin] = sums[bin - 1];
    for (std::size_t i = cuts[bin - 1]; i < cuts[bin]; ++i) sums[bin] += scaled[sorted.rows[i]];
  }
  const BinSearch search(std::vector<double>(cuts.begin(), cuts.end()), std::move(sums), wanted);
  std::vector<double> edges;
  for (const std::size_t cut : std::ranges::max({search.best(1), search.best(-1)}, {}, &BinSearch::Found::worth).cuts) {
    const double below = sorted.values[cuts[cut] - 1];
    const double above = sorted.values[cuts[cut]];
    edges.push_back(std::max(std::midpoint(below, above), std::nextafter(below, above)));
  }
  return edges;
}

}  // namespace tamis
