#include "tamis/models/boosted/bins.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "tamis/models/tree/ranks.h"
#include "tamis/stats/order.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLevels = 250;
constexpr double kFewestRows = 3;  // In a bin.

// Each returns the bin of each rank.
std::vector<std::uint8_t> bin_levels(const RankedColumn& ranked, std::span<const double> counts, BinnedColumn& column) {
  std::vector<std::size_t> order = best_first(counts);
  std::erase_if(order, [&](std::size_t rank) { return counts[rank] < kFewestRows; });
  order.resize(std::min(order.size(), kMostLevels));
  std::vector<std::uint8_t> bin_of(counts.size(), static_cast<std::uint8_t>(order.size()));
  for (const std::size_t rank : order) {
    bin_of[rank] = static_cast<std::uint8_t>(column.levels.size());
    column.levels.push_back(static_cast<std::uint32_t>(ranked.values[rank]));
  }
  column.count = order.size() + 2;
  return bin_of;
}

std::vector<std::uint8_t> bin_numbers(const RankedColumn& ranked, std::span<const double> counts, std::size_t most,
                                      BinnedColumn& column) {
  const double rows = std::reduce(counts.begin(), counts.end());
  const double enough = counts.size() <= most ? 1 : std::max(kFewestRows, rows / static_cast<double>(most));
  std::vector<std::uint8_t> bin_of(counts.size());
  double filled = 0;
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    bin_of[rank] = static_cast<std::uint8_t>(column.tops.size());
    filled += counts[rank];
    // A frequent value gets a bin to itself.
    if (rank + 1 == counts.size() || std::max(filled, counts[rank + 1]) < enough || column.tops.size() == kMostLevels)
      continue;
    const double middle = std::midpoint(ranked.values[rank], ranked.values[rank + 1]);
    column.tops.push_back(middle < ranked.values[rank + 1] ? middle : ranked.values[rank]);
    filled = 0;
  }
  column.tops.push_back(std::numeric_limits<double>::infinity());
  column.count = column.tops.size() + 1;
  return bin_of;
}

BinnedColumn bin_column(const Matrix& cells, bool is_category, std::span<const std::uint32_t> rows, std::size_t most) {
  const RankedColumn ranked = rank_columns(cells, Job(1))[0];
  BinnedColumn column{
      .bins = std::vector<std::uint8_t>(rows.size()), .is_category = is_category, .has_gaps = ranked.has_gaps};
  std::vector<double> counts(ranked.values.size());
  for (const std::uint32_t rank : ranked.ranks) {
    if (rank != kGapRank) ++counts[rank];
  }
  const std::vector<std::uint8_t> bin_of =
      is_category ? bin_levels(ranked, counts, column) : bin_numbers(ranked, counts, most, column);
  std::vector<std::size_t> sizes(column.count);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t rank = ranked.ranks[rows[i]];
    ++sizes[column.bins[i] = rank == kGapRank ? column.gap_bin() : bin_of[rank]];
  }
  column.commonest = static_cast<std::uint8_t>(std::ranges::max_element(sizes) - sizes.begin());
  column.other_rows = rows.size() - sizes[column.commonest];
  return column;
}

}  // namespace

std::vector<BinnedColumn> bin_columns(const GroupedMatrix& x, std::span<const std::uint32_t> rows, std::size_t most,
                                      const Job& job) {
  std::vector<BinnedColumn> columns(x.matrix.width());
  job.for_each(columns.size(), [&](std::size_t j) {
    columns[j] = bin_column({x.matrix.rows, {x.matrix.columns[j]}, x.matrix.stride}, x.is_category(j), rows, most);
  });
  return columns;
}

}  // namespace tamis
