#include <algorithm>
#include <array>

#include "tamis/models/tree/node_splitter.h"
#include "tamis/models/tree/screen.h"
#include "tamis/models/tree/small_node.h"

namespace tamis {
namespace {

class VarianceSplitter final : public NodeSplitter {
 public:
  explicit VarianceSplitter(const SplitLimits& limits)
      : limits_(limits),
        screen_(limits),
        residual_values_(limits.rows + kSlack),
        ranks_(limits.rows + kSlack),
        winning_ranks_(limits.rows + kSlack),
        keys_(2 * limits.rows + kSlack) {
    residuals_.values = residual_values_.writable();
    // Lanes without a feature still look up a row.
    std::fill_n(residuals_.values, kSlack, 0);
  }

  NodeSummary open(const NodeRows& node, std::span<double> value, double& impurity) override {
    node_ = node;
    find_residuals(node, residuals_);
    value[0] = residuals_.mean;
    impurity = residuals_.squares / residuals_.total.weight / residuals_.scale / residuals_.scale;
    return {residuals_.total.weight, residuals_.largest == 0};
  }

  Cut search(std::span<const Candidate> candidates) override {
    Cut best;
    winner_.reset();
    if (limits_.min_leaf_weight == 0 && SortedLanes::can_sort(node_, candidates)) {
      for (std::size_t first = 0; first < candidates.size(); first += SortedLanes::kLanes) {
        const auto group = candidates.subspan(first, std::min(SortedLanes::kLanes, candidates.size() - first));
        lanes_.sort(node_, group);
        lanes_.improve(node_, residuals_, group, limits_, best);
      }
    } else if (can_screen()) {
      const double sure = screen_.run(node_, residuals_, candidates);
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (const auto window = screen_.window(i, candidates[i], std::max(sure, best.gain))) {
          improve(candidates[i], *window, best);
        }
      }
    } else {
      for (const Candidate& candidate : candidates) improve(candidate, {candidate.low, candidate.high}, best);
    }
    return best;
  }

  double plain_gain(double gain) const override { return gain / residuals_.scale / residuals_.scale; }

  const std::uint32_t* ranks_of(const Candidate& winner) override {
    if (winner_ != winner.feature) gather_ranks(node_, winner, winning_ranks_.writable());
    return winning_ranks_.data();
  }

  bool gaps_fit_right(const std::uint32_t* ranks, std::uint32_t left_rank) override {
    const RankZones zones = find_zones(node_, residuals_.values, ranks, left_rank, left_rank, keys_.writable());
    const RowSums& left = zones.up_to_low;
    const RowSums with_gaps{left.weight + zones.gaps.weight, left.residual + zones.gaps.residual};
    return gain(left, residuals_.total) + tolerance() >= gain(with_gaps, residuals_.total);
  }

 private:
  // Single precision must hold the counts, and the products of the weights.
  bool can_screen() const {
    return node_.count > SortedLanes::kMostRows && node_.count < SplitScreen::kMostRows &&
           limits_.least_weight > 1e-9 && limits_.min_leaf_weight == 0;
  }

  double tolerance() const { return kTieTolerance * residuals_.squares; }
  double gain(const RowSums& left, const RowSums& whole) const { return gain_of(left, whole, limits_.least_weight); }

  // Tries the split after each rank in the window, and the split of known rows from gaps.
  void improve(const Candidate& candidate, RankWindow window, Cut& best) {
    gather_ranks(node_, candidate, ranks_.writable());
    std::uint64_t* keys = keys_.writable();
    const RankZones zones = find_zones(node_, residuals_.values, ranks_.data(), window.low, window.high, keys);
    sort_keys({keys, zones.inside}, window.low, window.high, keys + zones.inside);
    keys[zones.inside] = std::uint64_t{zones.first_above} << 32U;

    const RowSums& total = residuals_.total;
    const RowSums known{total.weight - zones.gaps.weight, total.residual - zones.gaps.residual,
                        total.count - zones.gaps.count};
    Cut top = best;
    RowSums left = zones.up_to_low;
    std::uint32_t rank = zones.last_up_to_low;
    for (std::size_t i = 0; i <= zones.inside && left.count + limits_.min_leaf <= known.count; ++i) {
      const auto next = static_cast<std::uint32_t>(keys[i] >> 32U);
      if (next != rank && left.count >= limits_.min_leaf) {
        const double gained = gain(left, known);
        if (gained > top.gain + tolerance() && limits_.allows(left.weight, known.weight))
          top = {gained, candidate.feature, rank, next};
      }
      const auto index = static_cast<std::uint32_t>(keys[i]);
      left = {left.weight + node_.weights[index], left.residual + residuals_.values[index], left.count + 1};
      rank = next;
    }
    if (std::min(known.count, zones.gaps.count) >= limits_.min_leaf && limits_.allows(known.weight, total.weight)) {
      const double gained = gain(zones.gaps, total);
      if (gained > top.gain + tolerance()) top = {gained, candidate.feature, candidate.high, kGapRank};
    }
    if (top.gain == best.gain) return;
    best = top;
    std::swap(ranks_, winning_ranks_);
    winner_ = candidate.feature;
  }

  SortedLanes lanes_;
  SplitLimits limits_;
  SplitScreen screen_;
  NodeRows node_;
  Residuals residuals_;
  Buffer<double> residual_values_;
  Buffer<std::uint32_t> ranks_;
  Buffer<std::uint32_t> winning_ranks_;
  Buffer<std::uint64_t> keys_;
  std::optional<std::uint32_t> winner_;  // The feature whose ranks those are.
};

}  // namespace

std::unique_ptr<NodeSplitter> make_variance_splitter(const SplitLimits& limits) {
  return std::make_unique<VarianceSplitter>(limits);
}

}  // namespace tamis
