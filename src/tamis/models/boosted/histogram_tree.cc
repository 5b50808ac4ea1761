#include "tamis/models/boosted/histogram_tree.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tamis {
namespace {

class SplitSearch {
 public:
  SplitSearch(Derivatives total, LeafLimits limits) : total_(total), limits_(limits), unsplit_(merit(total)) {}

  void try_column(const BinnedColumn& column, std::size_t position, const Derivatives* bins) {
    column.is_category ? try_levels(column, position, bins) : try_numbers(column, position, bins);
  }

  const BinSplit& best() const { return best_; }

 private:
  float merit(Derivatives sums) const { return sums.slope * sums.slope / (sums.curvature + limits_.penalty); }

  // The count of the first bins that best join `left`, or 0 if that is no better than the best so far.
  std::size_t scan(std::span<const Derivatives> bins, Derivatives left) {
    std::size_t found = 0;
    float bar = unsplit_ + best_.gain;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      left = left + bins[i];
      const Derivatives right = total_ - left;
      if (right.curvature < limits_.least_curvature) break;
      const float left_size = left.curvature + limits_.penalty;
      const float right_size = right.curvature + limits_.penalty;
      // The merits' sum beats the bar, without a division.
      if (left.slope * left.slope * right_size + right.slope * right.slope * left_size <=
              bar * left_size * right_size ||
          left.curvature < limits_.least_curvature)
        continue;
      bar = merit(left) + merit(right);
      found = i + 1;
      best_.left = left;
    }
    if (found > 0) best_.gain = bar - unsplit_;
    return found;
  }

  void try_numbers(const BinnedColumn& column, std::size_t position, const Derivatives* bins) {
    const std::size_t gaps = column.gap_bin();
    for (const bool gaps_go_right : {true, false}) {
      if (const std::size_t count = scan({bins, gaps}, gaps_go_right ? Derivatives() : bins[gaps]); count > 0) {
        best_.column = position;
        best_.last_left = static_cast<std::uint8_t>(count - 1);
        best_.goes_right.set() <<= count;
        best_.goes_right[gaps] = column.has_gaps ? gaps_go_right : 2 * best_.left.curvature < total_.curvature;
      }
      if (!column.has_gaps) break;
    }
  }

  // Levels are taken in the order of their shrunken values (Fisher, 1958). Those with few rows go right.
  void try_levels(const BinnedColumn& column, std::size_t position, const Derivatives* bins) {
    std::vector<std::size_t> order;
    for (std::size_t bin = 0; bin < column.count; ++bin) {
      if (2 * bins[bin].curvature >= limits_.least_curvature) order.push_back(bin);
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t bin) {
      return bins[bin].slope / (bins[bin].curvature + limits_.least_curvature / 2);
    });
    std::vector<Derivatives> sorted(order.size());
    for (int end = 0; end < 2; ++end, std::ranges::reverse(order)) {
      std::ranges::transform(order, sorted.begin(), [&](std::size_t bin) { return bins[bin]; });
      const std::size_t count = scan(sorted, {});
      if (count == 0) continue;
      best_.column = position;
      best_.goes_right.set();
      for (const std::size_t bin : std::span(order).first(count)) best_.goes_right[bin] = false;
    }
  }

  Derivatives total_;
  LeafLimits limits_;
  float unsplit_;
  BinSplit best_;
};

LeafLimits in_curvature(LeafLimits limits, Derivatives total, std::size_t rows) {
  limits.least_curvature = std::max(1e-6F, (limits.least_rows - 0.01F) * total.curvature / static_cast<float>(rows));
  return limits;
}

// Returns how many go left. Each side keeps its order, and so its way through memory.
std::size_t partition(std::span<std::uint32_t> rows, const BinnedColumn& column, const BinSplit& split) {
  std::array<std::uint8_t, 256> goes_right{};
  for (std::size_t bin = 0; bin < column.count; ++bin) goes_right[bin] = split.goes_right[bin] ? 1 : 0;
  Buffer<std::uint32_t> right(rows.size());
  std::size_t lefts = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t row = rows[i];
    rows[lefts] = right.writable()[i - lefts] = row;
    lefts += 1U - goes_right[column.bins[row]];
  }
  std::copy_n(right.begin(), rows.size() - lefts, rows.data() + lefts);
  return lefts;
}

}  // namespace

std::vector<double> root_gains(std::span<const BinnedColumn> columns, std::span<const Derivatives> rows,
                               LeafLimits limits) {
  const Derivatives total = std::accumulate(rows.begin(), rows.end(), Derivatives());
  std::vector<double> gains;
  for (const BinnedColumn& column : columns) {
    std::array<Derivatives, 256> bins{};
    const bool is_sparse = 8 * column.other_rows < rows.size();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::uint8_t bin = column.bins[row];
      if (!is_sparse || bin != column.commonest) bins[bin] = bins[bin] + rows[row];
    }
    if (is_sparse)
      bins[column.commonest] = total - std::accumulate(bins.begin(), bins.begin() + column.count, Derivatives());
    SplitSearch search(total, in_curvature(limits, total, rows.size()));
    search.try_column(column, 0, bins.data());
    gains.push_back(search.best().gain);
  }
  return gains;
}

HistogramGrower::HistogramGrower(std::span<const BinnedColumn> columns, std::vector<std::size_t> chosen,
                                 std::size_t rows)
    : columns_(columns), chosen_(std::move(chosen)), offsets_{0}, row_starts_{0} {
  std::size_t cells = 0;
  for (const std::size_t j : chosen_) {
    offsets_.push_back(offsets_.back() + columns[j].count);
    cells += columns[j].other_rows;
  }
  places_.resize(cells + 1);
  for (std::size_t row = 0, next = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < chosen_.size(); ++i) {
      const BinnedColumn& column = columns[chosen_[i]];
      places_[next] = static_cast<std::uint16_t>(offsets_[i] + column.bins[row]);
      next += column.bins[row] != column.commonest ? 1 : 0;
    }
    row_starts_.push_back(next);
  }
}

void HistogramGrower::fill_histogram(const Leaf& leaf, std::span<const Derivatives> derivatives) const {
  Derivatives* bins = leaf.histogram.data();
  std::ranges::fill(leaf.histogram, Derivatives());
  for (const std::uint32_t row : leaf.rows) {
    const Derivatives own = derivatives[row];
    const std::uint16_t* last = places_.data() + row_starts_[row + 1];
#pragma GCC unroll 4
    for (const std::uint16_t* place = places_.data() + row_starts_[row]; place < last; ++place)
      bins[*place] = bins[*place] + own;
  }
  for (std::size_t i = 0; i < chosen_.size(); ++i)
    bins[offsets_[i] + columns_[chosen_[i]].commonest] =
        leaf.total - std::reduce(bins + offsets_[i], bins + offsets_[i + 1], Derivatives());
}

void HistogramGrower::find_split(Leaf& leaf, LeafLimits limits) const {
  SplitSearch search(leaf.total, limits);
  for (std::size_t i = 0; i < chosen_.size() && leaf.total.curvature >= 2 * limits.least_curvature; ++i)
    search.try_column(columns_[chosen_[i]], chosen_[i], &leaf.histogram[offsets_[i]]);
  leaf.best = search.best();
}

std::vector<BinSplit> HistogramGrower::grow(std::span<const Derivatives> derivatives, std::span<std::uint32_t> rows,
                                            LeafLimits limits) {
  histograms_.resize(limits.most_leaves * offsets_.back());
  const auto histogram = [&](std::size_t i) {
    return std::span(histograms_).subspan(i * offsets_.back(), offsets_.back());
  };
  std::vector<Leaf> leaves = {{rows, {}, histogram(0)}};
  for (const std::uint32_t row : rows) leaves[0].total = leaves[0].total + derivatives[row];
  limits = in_curvature(limits, leaves[0].total, rows.size());
  fill_histogram(leaves[0], derivatives);
  find_split(leaves[0], limits);

  std::vector<BinSplit> splits;
  while (leaves.size() < limits.most_leaves) {
    const auto parent = std::ranges::max_element(leaves, {}, [](const Leaf& leaf) { return leaf.best.gain; });
    if (parent->best.gain <= 0) break;
    BinSplit& split = splits.emplace_back(parent->best);
    split.leaf = static_cast<std::uint8_t>(parent - leaves.begin());
    if (leaves.size() + 1 == limits.most_leaves) break;
    const std::size_t lefts = partition(parent->rows, columns_[split.column], split);
    Leaf left{parent->rows.first(lefts), split.left};
    Leaf right{parent->rows.subspan(lefts), parent->total - split.left};
    // Only the smaller child's rows are read. The other's histogram is what is left of their parent's.
    auto [smaller, larger] = lefts < right.rows.size() ? std::tie(left, right) : std::tie(right, left);
    smaller.histogram = histogram(leaves.size());
    larger.histogram = parent->histogram;
    fill_histogram(smaller, derivatives);
    std::ranges::transform(larger.histogram, smaller.histogram, larger.histogram.begin(), std::minus());
    find_split(left, limits);
    find_split(right, limits);
    *parent = left;
    leaves.push_back(right);
  }
  return splits;
}

void find_leaves(std::span<const BinnedColumn> columns, std::span<const BinSplit> splits,
                 std::span<std::uint8_t> leaves) {
  std::ranges::fill(leaves, 0);
  for (std::uint8_t fresh = 0; const BinSplit& split : splits) {
    const BinnedColumn& column = columns[split.column];
    const std::uint8_t* bins = column.bins.data();
    const std::uint8_t parent = split.leaf;
    const std::uint8_t child = ++fresh;
    if (column.is_category) {
      for (std::size_t row = 0; row < leaves.size(); ++row) {
        if (leaves[row] == parent && split.goes_right[bins[row]]) leaves[row] = child;
      }
      continue;
    }
    // The bins that go right are a run, so one comparison serves, and the loop is vectorised.
    const auto first = static_cast<std::uint8_t>(split.last_left + 1);
    const auto count =
        static_cast<std::uint8_t>(column.gap_bin() + (split.goes_right[column.gap_bin()] ? 1 : 0) - first);
    for (std::size_t row = 0; row < leaves.size(); ++row) {
      const std::uint8_t leaf = leaves[row];
      const std::uint8_t moved = static_cast<std::uint8_t>(bins[row] - first) < count ? child : leaf;
      leaves[row] = leaf == parent ? moved : leaf;
    }
  }
}

}  // namespace tamis
