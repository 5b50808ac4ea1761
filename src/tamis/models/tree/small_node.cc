#include "tamis/models/tree/small_node.h"

#include <algorithm>
#include <bit>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/models/tree/small_node.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kLanes = SortedLanes::kLanes;
constexpr std::size_t kMostRows = SortedLanes::kMostRows;

template <std::size_t Width>
HWY_INLINE void run_network(std::span<const std::array<std::uint16_t, 2>> network, std::uint32_t* keys) {
  constexpr hn::CappedTag<std::uint32_t, Width> d;
  for (const auto [first, second] : network) {
    for (std::size_t lane = 0; lane < Width; lane += hn::Lanes(d)) {
      const auto a = hn::Load(d, keys + first + lane);
      const auto b = hn::Load(d, keys + second + lane);
      hn::Store(hn::Min(a, b), d, keys + first + lane);
      hn::Store(hn::Max(a, b), d, keys + second + lane);
    }
  }
}

void sort_lanes(const NodeRows& node, std::span<const Candidate> candidates,
                std::span<const std::array<std::uint16_t, 2>> network, SortedLanes& lanes) {
  std::array<std::size_t, kMostRows> offsets;
  const std::size_t count = node.count;
  for (std::size_t i = 0; i < count; ++i) offsets[i] = node.rows[i] * candidates[0].stride;
  std::array<const std::uint32_t*, kLanes + 1> ranks;
  for (std::size_t lane = 0; lane < candidates.size(); ++lane) ranks[lane] = ranks[lane + 1] = candidates[lane].ranks;
  for (std::size_t lane = 0; lane < candidates.size(); lane += 2) {
    for (std::size_t i = 0; i < count; ++i) {
      lanes.keys[i][lane] = ranks[lane][offsets[i]] << SortedLanes::kIndexBits | static_cast<std::uint32_t>(i);
      lanes.keys[i][lane + 1] = ranks[lane + 1][offsets[i]] << SortedLanes::kIndexBits | static_cast<std::uint32_t>(i);
    }
  }
  if (candidates.size() <= kLanes / 2) {
    run_network<kLanes / 2>(network, lanes.keys[0].data());
  } else {
    run_network<kLanes>(network, lanes.keys[0].data());
  }
}

void scan_lanes(const SortedLanes& lanes, const NodeRows& node, const Residuals& residuals,
                std::span<const Candidate> candidates, const SplitLimits& limits, Cut& best) {
  constexpr hn::CappedTag<double, 4> d;
  constexpr hn::Rebind<std::int32_t, decltype(d)> narrow;
  constexpr std::size_t kWidth = hn::MaxLanes(d);
  using Vector = hn::Vec<decltype(d)>;
  using Numbers = std::array<double, kWidth>;
  const std::size_t count = node.count;
  const double tolerance = kTieTolerance * residuals.squares;

  for (std::size_t first = 0; first < candidates.size(); first += kWidth) {
    const std::size_t width = std::min(kWidth, candidates.size() - first);
    // The sums over each feature's known rows.
    Numbers weights;
    Numbers sums;
    Numbers counts;
    Vector weight = hn::Set(d, residuals.total.weight);
    Vector sum = hn::Set(d, residuals.total.residual);
    Vector known = hn::Set(d, static_cast<double>(count));
    const auto has_gap = [&](std::size_t k) {
      return k < width && lanes.rank(count - 1, first + k) == SortedLanes::kGap;
    };
    bool gaps = false;
    for (std::size_t k = 0; k < kWidth; ++k) gaps |= has_gap(k);
    if (gaps) {
      for (std::size_t k = 0; k < kWidth; ++k) {
        RowSums tally = residuals.total;
        for (; k < width && tally.count > 0 && lanes.rank(tally.count - 1, first + k) == SortedLanes::kGap;
             --tally.count) {
          tally.weight -= node.weights[lanes.index(tally.count - 1, first + k)];
          tally.residual -= residuals.values[lanes.index(tally.count - 1, first + k)];
        }
        weights[k] = std::max(tally.weight, limits.least_weight);
        sums[k] = tally.residual;
        counts[k] = static_cast<double>(tally.count);
      }
      weight = hn::LoadU(d, weights.data());
      sum = hn::LoadU(d, sums.data());
      known = hn::LoadU(d, counts.data());
    }

    const Vector last_place = hn::Sub(known, hn::Set(d, static_cast<double>(limits.min_leaf)));
    Vector left_weight = hn::Zero(d);
    Vector left_sum = hn::Zero(d);
    Vector top = hn::Set(d, -1);
    Vector top_place = hn::Zero(d);
    Vector place = hn::Zero(d);
    const auto gather = [&](const double* from, std::size_t at) HWY_ATTR {
      Numbers values;
      HWY_UNROLL(4)
      for (std::size_t k = 0; k < kWidth; ++k) values[k] = from[lanes.index(at, first + k)];
      return hn::LoadU(d, values.data());
    };
    const auto ranks_at = [&](std::size_t at) HWY_ATTR {
      constexpr hn::RebindToUnsigned<decltype(narrow)> keys;
      const auto ranks = hn::ShiftRight<SortedLanes::kIndexBits>(hn::Load(keys, &lanes.keys[at][first]));
      return hn::PromoteTo(d, hn::BitCast(narrow, ranks));
    };
    for (std::size_t at = 0; at + limits.min_leaf < count; ++at, place = hn::Add(place, hn::Set(d, 1))) {
      left_weight = hn::Add(left_weight, gather(node.weights, at));
      left_sum = hn::Add(left_sum, gather(residuals.values, at));
      if (at + 1 < limits.min_leaf) continue;
      const Vector contrast = hn::MulSub(left_sum, weight, hn::Mul(left_weight, sum));
      const Vector right_weight = hn::Max(hn::Sub(weight, left_weight), hn::Set(d, limits.least_weight));
      const Vector gain = hn::Div(hn::Mul(contrast, contrast), hn::Mul(hn::Mul(weight, left_weight), right_weight));
      const auto valid = hn::And(hn::Lt(ranks_at(at), ranks_at(at + 1)), hn::Lt(place, last_place));
      const auto better = hn::And(valid, hn::Gt(hn::Sub(gain, hn::Set(d, tolerance)), top));
      top = hn::IfThenElse(better, gain, top);
      top_place = hn::IfThenElse(better, place, top_place);
    }

    Numbers gains;
    Numbers places;
    hn::StoreU(top, d, gains.data());
    hn::StoreU(top_place, d, places.data());
    for (std::size_t k = 0; k < width; ++k) {
      const std::size_t lane = first + k;
      if (gains[k] > best.gain + tolerance) {
        const auto at = static_cast<std::size_t>(places[k]);
        best = {gains[k], candidates[lane].feature, lanes.rank(at, lane), lanes.rank(at + 1, lane)};
      }
      if (!gaps) continue;
      const RowSums rows{weights[k], sums[k], static_cast<std::size_t>(counts[k])};
      if (std::min(rows.count, count - rows.count) < limits.min_leaf) continue;
      const double gain = gain_of(rows, residuals.total, limits.least_weight);
      if (gain > best.gain + tolerance) best = {gain, candidates[lane].feature, candidates[lane].high, kGapRank};
    }
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(sort_lanes);
HWY_EXPORT(scan_lanes);

namespace {

// Pairs of offsets into the keys.
using Network = std::vector<std::array<std::uint16_t, 2>>;

// Knuth, The Art of Computer Programming, algorithm 5.2.2 M.
Network merge_exchange(std::size_t count) {
  Network network;
  const auto offset = [](std::size_t place) { return static_cast<std::uint16_t>(place * SortedLanes::kLanes); };
  const std::size_t top = std::bit_ceil(count) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    for (std::size_t q = top, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
      for (std::size_t i = 0; i + distance < count; ++i) {
        if ((i & p) == r) network.push_back({offset(i), offset(i + distance)});
      }
    }
  }
  return network;
}

}  // namespace

void SortedLanes::sort(const NodeRows& node, std::span<const Candidate> candidates) {
  static const auto networks = [] {
    std::array<Network, kMostRows + 1> all;
    for (std::size_t count = 2; count <= kMostRows; ++count) all[count] = merge_exchange(count);
    return all;
  }();
  HWY_DYNAMIC_DISPATCH(sort_lanes)(node, candidates, networks[node.count], *this);
}

void SortedLanes::improve(const NodeRows& node, const Residuals& residuals, std::span<const Candidate> candidates,
                          const SplitLimits& limits, Cut& best) const {
  HWY_DYNAMIC_DISPATCH(scan_lanes)(*this, node, residuals, candidates, limits, best);
}

}  // namespace tamis
#endif
