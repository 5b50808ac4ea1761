#include "tamis/models/tree/split_kernels.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/models/tree/split_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag d;
constexpr hn::Rebind<std::uint32_t, Tag> narrow;

// Calls `visit(index, load, mask)` for each vector of rows. `load` gives zeros past the last row.
template <class Visit>
HWY_INLINE void for_each_vector(std::size_t count, const Visit& visit) {
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    visit(i, [i](const double* values) HWY_ATTR { return hn::LoadU(d, values + i); }, hn::SetMask(d, true));
  }
  if (i == count) return;
  const Mask live = hn::FirstN(d, count - i);
  visit(i, [&](const double* values) HWY_ATTR { return hn::IfThenElseZero(live, hn::LoadU(d, values + i)); }, live);
}

void find_residuals(const NodeRows& node, Residuals& residuals) {
  // Differences from the first label lose nothing to a large offset, and are all zero in a pure node.
  const Vector origin = hn::Set(d, node.labels[0]);
  Vector weight = hn::Zero(d);
  Vector sum = weight;
  Vector low = weight;
  Vector high = weight;
  for_each_vector(node.count, [&](std::size_t, const auto& load, Mask live) HWY_ATTR {
    const Vector difference = hn::IfThenElseZero(live, hn::Sub(load(node.labels), origin));
    weight = hn::Add(weight, load(node.weights));
    sum = hn::MulAdd(load(node.weights), difference, sum);
    low = hn::Min(low, difference);
    high = hn::Max(high, difference);
  });
  residuals.total = {.weight = hn::ReduceSum(d, weight), .count = node.count};
  const double shift = hn::ReduceSum(d, sum) / residuals.total.weight;
  const double largest = std::max(hn::ReduceMax(d, high) - shift, shift - hn::ReduceMin(d, low));
  residuals.mean = node.labels[0] + shift;
  // The power of two whose exponent is minus that of `largest`.
  residuals.scale = std::bit_cast<double>((2046 - (std::bit_cast<std::uint64_t>(largest) >> 52U)) << 52U);
  residuals.largest = largest * residuals.scale;

  const Vector scale = hn::Set(d, residuals.scale);
  double* out = residuals.values;
  sum = hn::Zero(d);
  Vector magnitude = sum;
  Vector squares = sum;
  for_each_vector(node.count, [&](std::size_t i, const auto& load, Mask live) HWY_ATTR {
    const Vector centred = hn::Sub(hn::Sub(load(node.labels), origin), hn::Set(d, shift));
    const Vector residual = hn::IfThenElseZero(live, hn::Mul(centred, scale));
    const Vector weighted = hn::Mul(residual, load(node.weights));
    hn::StoreU(weighted, d, out + i);
    sum = hn::Add(sum, weighted);
    magnitude = hn::Add(magnitude, hn::Abs(weighted));
    squares = hn::MulAdd(weighted, residual, squares);
  });
  residuals.total.residual = hn::ReduceSum(d, sum);
  residuals.magnitude = hn::ReduceSum(d, magnitude);
  residuals.squares = hn::ReduceSum(d, squares);
}

struct VectorSums {
  Vector weight = hn::Zero(d);
  Vector residual = hn::Zero(d);
  std::size_t count = 0;

  HWY_INLINE void add(Mask chosen, Vector weights, Vector residuals) {
    weight = hn::Add(weight, hn::IfThenElseZero(chosen, weights));
    residual = hn::Add(residual, hn::IfThenElseZero(chosen, residuals));
    count += hn::CountTrue(d, chosen);
  }
  HWY_INLINE RowSums sum() const { return {hn::ReduceSum(d, weight), hn::ReduceSum(d, residual), count}; }
};

RankZones find_zones(const NodeRows& node, const double* residuals, const std::uint32_t* ranks, std::uint32_t low,
                     std::uint32_t high, std::uint64_t* keys) {
  // As signed numbers, which convert to doubles in one step, gaps are −1.
  constexpr hn::Rebind<std::int32_t, Tag> signed_narrow;
  constexpr hn::RebindToUnsigned<Tag> key_tag;
  const Vector none = hn::Set(d, kGapRank);
  VectorSums below{hn::Zero(d), hn::Zero(d)};
  VectorSums gaps{hn::Zero(d), hn::Zero(d)};
  Vector last = hn::Zero(d);
  Vector first = none;
  std::size_t inside = 0;
  for_each_vector(node.count, [&](std::size_t i, const auto& load, Mask live) HWY_ATTR {
    const auto bits = hn::LoadU(narrow, ranks + i);
    const Vector rank = hn::PromoteTo(d, hn::BitCast(signed_narrow, bits));
    const Mask gap = hn::And(live, hn::Lt(rank, hn::Zero(d)));
    const Mask past_low = hn::And(live, hn::Gt(rank, hn::Set(d, low)));
    const Mask past_high = hn::And(live, hn::Gt(rank, hn::Set(d, high)));
    const Mask up_to_low = hn::AndNot(hn::Or(gap, past_low), live);
    below.add(up_to_low, load(node.weights), load(residuals));
    gaps.add(gap, load(node.weights), load(residuals));
    last = hn::Max(last, hn::IfThenElseZero(up_to_low, rank));
    first = hn::Min(first, hn::IfThenElse(past_high, rank, none));
    const auto key = hn::Or(hn::ShiftLeft<32>(hn::PromoteTo(key_tag, bits)), hn::Iota(key_tag, i));
    inside += hn::CompressStore(key, hn::RebindMask(key_tag, hn::AndNot(past_high, past_low)), key_tag, keys + inside);
  });
  return {below.sum(), gaps.sum(), static_cast<std::uint32_t>(hn::ReduceMax(d, last)),
          static_cast<std::uint32_t>(hn::ReduceMin(d, first)), inside};
}

std::size_t partition(const NodeRows& node, const std::uint32_t* ranks, std::uint32_t left_rank, bool gaps_go_left,
                      RowSlots out) {
  // Adding one wraps gaps round to the lowest rank.
  const std::uint32_t shift = gaps_go_left ? 1 : 0;
  const std::uint32_t limit = left_rank + shift;
  const NodeRows from = node;
  constexpr hn::CappedTag<std::uint32_t, 16> lanes;
  std::size_t left_count = 0;
  for (std::size_t i = 0; i < from.count; i += hn::Lanes(lanes)) {
    const auto goes_left = hn::Le(hn::Add(hn::LoadU(lanes, ranks + i), hn::Set(lanes, shift)), hn::Set(lanes, limit));
    left_count +=
        hn::CountTrue(lanes, hn::And(goes_left, hn::FirstN(lanes, std::min<std::size_t>(16, from.count - i))));
  }
  std::size_t left = 0;
  for (std::size_t i = 0; i < from.count; ++i) {
    const std::size_t goes_left = ranks[i] + shift <= limit ? 1 : 0;
    const std::size_t right = left_count + i - left;
    const std::size_t to = right + ((left - right) & (0 - goes_left));
    out.rows[to] = from.rows[i];
    out.labels[to] = from.labels[i];
    out.weights[to] = from.weights[i];
    left += goes_left;
  }
  return left_count;
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(find_residuals);
HWY_EXPORT(find_zones);
HWY_EXPORT(partition);

void find_residuals(const NodeRows& node, Residuals& residuals) {
  HWY_DYNAMIC_DISPATCH(find_residuals)(node, residuals);
}

RankZones find_zones(const NodeRows& node, const double* residuals, const std::uint32_t* ranks, std::uint32_t low,
                     std::uint32_t high, std::uint64_t* keys) {
  return HWY_DYNAMIC_DISPATCH(find_zones)(node, residuals, ranks, low, high, keys);
}

std::size_t partition(const NodeRows& node, const std::uint32_t* ranks, std::uint32_t left_rank, bool gaps_go_left,
                      RowSlots out) {
  return HWY_DYNAMIC_DISPATCH(partition)(node, ranks, left_rank, gaps_go_left, out);
}

void sort_keys(std::span<std::uint64_t> keys, std::uint32_t low, std::uint32_t high, std::uint64_t* spare) {
  constexpr std::size_t kCountable = 256;
  if (keys.size() <= 12) {
    // Each key's place is the number of smaller ones, which takes no branch.
    for (const std::uint64_t key : keys) {
      spare[std::ranges::count_if(keys, [key](std::uint64_t other) { return other < key; })] = key;
    }
  } else if (high - low < std::min(kCountable, keys.size())) {
    std::array<std::uint32_t, kCountable + 1> starts;
    std::fill_n(starts.begin(), high - low + 2, 0);
    for (const std::uint64_t key : keys) ++starts[(key >> 32U) - low + 1];
    for (std::size_t rank = 1; rank <= high - low; ++rank) starts[rank] += starts[rank - 1];
    for (const std::uint64_t key : keys) spare[starts[(key >> 32U) - low]++] = key;
  } else {
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    return;
  }
  std::copy_n(spare, keys.size(), keys.begin());
}

}  // namespace tamis
#endif
