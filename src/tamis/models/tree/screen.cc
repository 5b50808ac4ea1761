#include "tamis/models/tree/screen.h"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/models/tree/screen.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Bucket = SplitScreen::Bucket;
using Tag = hn::CappedTag<float, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr hn::CappedTag<float, 4> quad;

constexpr std::size_t kGroup = 4;     // Features counted in one pass.
constexpr std::size_t kChunk = 2048;  // Rows summed before the sums are set aside, which bounds their rounding.
// Gaps are counted in the bucket after the last.
using Histogram = std::array<Bucket, SplitScreen::kMostBuckets + 9>;

HWY_INLINE void add(const Bucket& a, const Bucket& b, Bucket& sum) {
  for (std::size_t i = 0; i < 4; i += hn::Lanes(quad)) {
    hn::Store(hn::Add(hn::Load(quad, &a.weight + i), hn::Load(quad, &b.weight + i)), quad, &sum.weight + i);
  }
}

void make_terms(const NodeRows& node, const double* residuals, Bucket* terms) {
  constexpr hn::CappedTag<double, 4> doubles;
  constexpr hn::Rebind<float, decltype(doubles)> floats;
  for (std::size_t i = 0; i < node.count; i += hn::Lanes(doubles)) {
    const auto residual = hn::DemoteTo(floats, hn::LoadU(doubles, residuals + i));
    hn::StoreInterleaved4(hn::DemoteTo(floats, hn::LoadU(doubles, node.weights + i)), residual, hn::Abs(residual),
                          hn::Set(floats, 1), floats, &terms[i].weight);
  }
}

// A node's rows are scattered through a table that outgrows the caches.
constexpr std::size_t kAhead = 24;

template <std::size_t Count, bool Gaps>
HWY_NOINLINE void count_rows(std::span<const std::uint32_t> rows, const Bucket* terms, const Candidate* candidates,
                             const SplitScreen::Bounds* bounds, Histogram* HWY_RESTRICT histograms) {
  std::array<const std::uint32_t*, Count> ranks{};
  std::array<std::uint32_t, Count> low{};
  std::array<std::uint64_t, Count> multiplier{};
  std::array<std::uint64_t, Count> last{};
  for (std::size_t k = 0; k < Count; ++k) {
    ranks[k] = candidates[k].ranks;
    low[k] = candidates[k].low;
    multiplier[k] = bounds[k].multiplier;
    last[k] = bounds[k].buckets;
  }
  const std::size_t stride = candidates[0].stride;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t at = rows[i] * stride;
    const std::size_t later = rows[std::min(i + kAhead, rows.size() - 1)] * stride;
    const Bucket term = terms[i];
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < Count; ++k) {
      hwy::Prefetch(ranks[k] + later);
      std::uint64_t bucket = (ranks[k][at] - low[k]) * multiplier[k] >> 32U;
      if constexpr (Gaps) bucket = std::min(bucket, last[k]);
      add(term, histograms[k][bucket], histograms[k][bucket]);
    }
  }
}

template <std::size_t Count>
HWY_INLINE void count_group(const NodeRows& node, const Bucket* terms, const Candidate* candidates,
                            const SplitScreen::Bounds* bounds, Histogram* histograms) {
  const bool gaps = std::any_of(candidates, candidates + Count, [](const Candidate& one) { return one.has_gaps; });
  std::array<Histogram, Count> later;
  for (std::size_t first = 0; first < node.count; first += kChunk) {
    Histogram* into = first == 0 ? histograms : later.data();
    for (std::size_t k = 0; k < Count; ++k) std::fill_n(into[k].begin(), bounds[k].buckets + 8, Bucket{});
    const std::span rows(node.rows + first, std::min(kChunk, node.count - first));
    (gaps ? count_rows<Count, true> : count_rows<Count, false>)(rows, terms + first, candidates, bounds, into);
    for (std::size_t k = 0; first > 0 && k < Count; ++k) {
      for (std::size_t b = 0; b <= bounds[k].buckets; ++b) add(later[k][b], histograms[k][b], histograms[k][b]);
    }
  }
}

// How far sums in single precision can be from the truth, and the limits that any split obeys.
struct Margins {
  float residual, weight, largest, min_weight, min_count;
};

// Sums from lane 0 to each lane, on top of `carry`, which becomes the last of them in every lane.
HWY_INLINE Vector running_sum(Vector v, Vector& carry) {
#if HWY_TARGET != HWY_SCALAR
  v = hn::Add(v, hn::ShiftLeftLanes<1>(d, v));
  v = hn::Add(v, hn::ShiftLeftLanes<2>(d, v));
  if constexpr (hn::MaxLanes(d) == 8) v = hn::Add(v, hn::SlideUpBlocks<1>(d, hn::Broadcast<3>(v)));
#endif
  v = hn::Add(v, carry);
  carry = hn::BroadcastLane<hn::MaxLanes(d) - 1>(v);
  return v;
}

HWY_INLINE void bound(Histogram& histogram, const Bucket& total, const Margins& margins, SplitScreen::Bounds& bounds) {
  const Bucket gaps = std::exchange(histogram[bounds.buckets], {});
  const Bucket known{total.weight - gaps.weight, total.residual - gaps.residual, 0, total.count - gaps.count};
  const float known_weight = std::max(known.weight, margins.min_weight);
  const float mean = known.residual / known_weight;
  // The mean of the known rows inherits the error of their weight.
  const float error = margins.residual + margins.largest * (gaps.count > 0 ? 2 * margins.weight : 0);

  const Vector zero = hn::Zero(d);
  const Vector none = hn::Set(d, -1);
  const Vector min_count = hn::Set(d, margins.min_count);
  const Vector min_weight = hn::Set(d, margins.min_weight);
  const Vector weight_error = hn::Set(d, margins.weight);
  const Vector per_residual = hn::Set(d, 1 / (margins.largest + std::abs(mean) + error / known_weight));
  const Vector rows_with_inside = hn::Set(d, bounds.multiplier >> 32U != 0 ? total.count : 1);
  std::array<Vector, 3> carries = {zero, zero, zero};
  Vector least = none;
  Vector most = none;
  for (std::size_t b = 0; b < bounds.buckets; b += hn::Lanes(d)) {
    Vector weight = zero;
    Vector residual = zero;
    Vector magnitude = zero;
    Vector count = zero;
    hn::LoadInterleaved4(d, &histogram[b].weight, weight, residual, magnitude, count);
    residual = hn::NegMulAdd(weight, hn::Set(d, mean), residual);
    magnitude = hn::MulAdd(weight, hn::Set(d, std::abs(mean)), magnitude);
    const Vector left_weight = running_sum(weight, carries[0]);
    const Vector left_sum = running_sum(residual, carries[1]);
    const Vector left_count = running_sum(count, carries[2]);
    const Vector right_weight = hn::Sub(hn::Set(d, known_weight), left_weight);
    const Vector right_count = hn::Sub(hn::Set(d, known.count), left_count);
    // With centred residuals, a split gains S² / W_left + S² / W_right.
    const auto gain = [](Vector sum, Vector left, Vector right) HWY_ATTR {
      return hn::Div(hn::Mul(hn::Mul(sum, sum), hn::Add(left, right)), hn::Mul(left, right));
    };

    const auto enough_left = hn::And(hn::Ge(left_count, min_count), hn::Gt(count, zero));
    const auto edge_valid = hn::And(enough_left, hn::Ge(right_count, min_count));
    const Vector surely = hn::Max(zero, hn::Sub(hn::Abs(left_sum), hn::Set(d, error)));
    const Vector edge = gain(surely, hn::Max(min_weight, hn::Add(left_weight, weight_error)),
                             hn::Max(min_weight, hn::Add(right_weight, weight_error)));
    least = hn::Max(least, hn::IfThenElse(edge_valid, edge, none));

    // Inside the bucket the sum stays within half the magnitude of the midpoint of its values at the two edges.
    const auto inside = hn::Gt(count, rows_with_inside);
    const Vector half = hn::IfThenElseZero(inside, hn::Set(d, 0.5F));
    const Vector reach =
        hn::MulAdd(half, magnitude, hn::Add(hn::Abs(hn::NegMulAdd(half, residual, left_sum)), hn::Set(d, error)));
    // A sum that large needs some weight on each side.
    const Vector needed = hn::Max(min_weight, hn::Mul(reach, per_residual));
    const Vector lightest_left = hn::Sub(left_weight, hn::Add(weight_error, hn::IfThenElseZero(inside, weight)));
    const Vector best =
        gain(reach, hn::Max(needed, lightest_left), hn::Max(needed, hn::Sub(right_weight, weight_error)));
    const auto inside_valid = hn::And(hn::And(inside, enough_left), hn::Gt(hn::Add(right_count, count), min_count));
    const Vector limit = hn::IfThenElse(hn::Or(edge_valid, inside_valid), best, none);
    hn::StoreU(limit, d, &bounds.most_by_bucket[b]);
    most = hn::Max(most, limit);
  }
  bounds.least = hn::ReduceMax(d, least);
  float most_gap = -1;  // The same for parting known rows from gaps.
  if (std::min(gaps.count, known.count) >= margins.min_count) {
    const float reach = std::abs(gaps.residual) + error;
    most_gap = reach * reach / std::max(margins.min_weight, gaps.weight - margins.weight) +
               reach * reach / std::max(margins.min_weight, known.weight - margins.weight);
  }
  bounds.most = std::max(hn::ReduceMax(d, most), most_gap);
}

void screen(const NodeRows& node, const Residuals& residuals, std::span<const Candidate> candidates,
            const SplitLimits& limits, Bucket* terms, SplitScreen::Bounds* bounds) {
  make_terms(node, residuals.values, terms);
  const RowSums& sums = residuals.total;
  const Bucket total{static_cast<float>(sums.weight), static_cast<float>(sums.residual), 0,
                     static_cast<float>(node.count)};
  const std::size_t additions = std::min(node.count, kChunk) + node.count / kChunk + 64;
  const float rounding = 0x1p-23F * static_cast<float>(additions);
  const Margins margins{
      .residual = 2 * rounding * static_cast<float>(residuals.magnitude),
      .weight = limits.whole_weights && sums.weight < SplitScreen::kMostRows ? 0 : rounding * total.weight,
      .largest = static_cast<float>(residuals.largest),
      .min_weight = static_cast<float>(limits.least_weight * static_cast<double>(limits.min_leaf)),
      .min_count = static_cast<float>(limits.min_leaf),
  };
  std::array<Histogram, kGroup> histograms;
  for (std::size_t first = 0; first < candidates.size(); first += kGroup) {
    const std::size_t count = std::min(kGroup, candidates.size() - first);
    constexpr std::array kCounters = {count_group<1>, count_group<2>, count_group<3>, count_group<4>};
    kCounters[count - 1](node, terms, &candidates[first], bounds + first, histograms.data());
    // In a wide table each column comes from far away, and the first rows of the next can be on their way meanwhile.
    for (std::size_t k = first + kGroup;
         candidates[0].stride == 1 && k < std::min(first + 2 * kGroup, candidates.size()); ++k) {
      for (std::size_t i = 0; i < std::min(kAhead, node.count); ++i) hwy::Prefetch(candidates[k].ranks + node.rows[i]);
    }
    for (std::size_t k = 0; k < count; ++k) bound(histograms[k], total, margins, bounds[first + k]);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(screen);

namespace {
constexpr float kLeeway = 0.9999F;  // Covers the rounding of the bounds' own arithmetic.
}

SplitScreen::SplitScreen(const SplitLimits& limits) : limits_(limits), terms_(limits.rows + kSlack) {}

double SplitScreen::run(const NodeRows& node, const Residuals& residuals, std::span<const Candidate> candidates) {
  if (bounds_.size() < candidates.size()) bounds_.resize(candidates.size());
  // More buckets give tighter bounds, and take longer to read.
  const std::uint64_t wanted = std::min(kMostBuckets, 8 * static_cast<std::size_t>(std::sqrt(node.count) / 2.5));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::uint32_t span = candidates[i].high - candidates[i].low + 1;
    bounds_[i].buckets = std::min<std::uint64_t>(wanted, span);
    bounds_[i].multiplier = (bounds_[i].buckets << 32U) / span;
  }
  HWY_DYNAMIC_DISPATCH(screen)(node, residuals, candidates, limits_, terms_.writable(), bounds_.data());
  float least = -1;
  for (std::size_t i = 0; i < candidates.size(); ++i) least = std::max(least, bounds_[i].least);
  return least * kLeeway;
}

std::optional<RankWindow> SplitScreen::window(std::size_t i, const Candidate& candidate, double gain) const {
  const Bounds& bounds = bounds_[i];
  const float bar = std::max(0.0F, static_cast<float>(gain) * kLeeway);
  if (bounds.most < bar) return std::nullopt;
  std::size_t first = 0;
  std::size_t last = bounds.buckets;
  while (first < last && bounds.most_by_bucket[first] < bar) ++first;
  while (first < last && bounds.most_by_bucket[last - 1] < bar) --last;
  if (first == last) return RankWindow{candidate.high, candidate.high};
  const auto first_rank = [&](std::uint64_t bucket) {
    return candidate.low + ((bucket << 32U) + bounds.multiplier - 1) / bounds.multiplier;
  };
  return RankWindow{static_cast<std::uint32_t>(first_rank(first)),
                    static_cast<std::uint32_t>(std::min<std::uint64_t>(first_rank(last) - 1, candidate.high))};
}

}  // namespace tamis
#endif
