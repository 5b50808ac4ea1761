#include "tamis/stats/kernels.h"

#include <array>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/stats/kernels.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

// A pass over a large table waits on memory, and the processor's own prefetching stops at each page.
HWY_INLINE Vector load_ahead(std::span<const double> values, std::size_t i) {
  constexpr std::size_t kAhead = 512;
  hwy::Prefetch(values.data() + std::min(i + kAhead, values.size() - 1));
  return hn::LoadU(d, values.data() + i);
}

// The last vector is padded with gaps.
template <class Visit>
HWY_INLINE void for_each_vector(std::span<const double> values, const Visit& visit) {
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) visit(load_ahead(values, i));
  if (i < values.size()) visit(hn::LoadNOr(hn::NaN(d), d, values.data() + i, values.size() - i));
}

template <class Change>
HWY_INLINE void transform(std::span<const double> values, double padding, double* out, const Change& change) {
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) hn::StoreU(change(load_ahead(values, i)), d, out + i);
  if (i < values.size()) {
    hn::StoreN(change(hn::LoadNOr(hn::Set(d, padding), d, values.data() + i, values.size() - i)), d, out + i,
               values.size() - i);
  }
}

// Several vectors at a time, each with its place among them, so that their sums need not wait for each other.
constexpr std::size_t kChains = 4;

template <class Visit>
HWY_INLINE void for_each_chain(std::span<const double> values, const Visit& visit) {
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + kChains * lanes <= values.size(); i += kChains * lanes) {
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < kChains; ++k)
      visit(k % 2 == 0 ? load_ahead(values, i + k * lanes) : hn::LoadU(d, &values[i + k * lanes]), k);
  }
  for_each_vector(values.subspan(i), [&](Vector v) HWY_ATTR { visit(v, 0); });
}

// Counts lane by lane, which is quicker than to count each mask.
class LaneCounter {
 public:
  HWY_INLINE LaneCounter() : counts_(hn::Zero(kWhole)) {}
  HWY_INLINE void add(hn::Mask<Tag> mask) { counts_ = hn::Sub(counts_, hn::BitCast(kWhole, hn::VecFromMask(d, mask))); }
  HWY_INLINE std::size_t total() const { return static_cast<std::size_t>(hn::ReduceSum(kWhole, counts_)); }

 private:
  static constexpr hn::RebindToSigned<Tag> kWhole{};
  hn::Vec<hn::RebindToSigned<Tag>> counts_;
};

Extent extent_of(std::span<const double> values) {
  const Extent none;
  std::array<Vector, 2> min = {hn::Set(d, none.min), hn::Set(d, none.min)};
  std::array<Vector, 2> max = {hn::Set(d, none.max), hn::Set(d, none.max)};
  LaneCounter count;
  for_each_chain(values, [&](Vector v, std::size_t k) HWY_ATTR {
    count.add(hn::Eq(v, v));
    min[k % 2] = hn::IfThenElse(hn::Lt(v, min[k % 2]), v, min[k % 2]);
    max[k % 2] = hn::IfThenElse(hn::Gt(v, max[k % 2]), v, max[k % 2]);
  });
  return {count.total(), hn::ReduceMin(d, hn::Min(min[0], min[1])), hn::ReduceMax(d, hn::Max(max[0], max[1]))};
}

Deviations deviations_from(std::span<const double> values, double scale, double centre) {
  std::array<Vector, kChains> sums;
  sums.fill(hn::Zero(d));
  std::array<Vector, kChains> squares = sums;
  for_each_chain(values, [&](Vector v, std::size_t k) HWY_ATTR {
    const Vector deviation = hn::IfThenElseZero(hn::Eq(v, v), hn::MulSub(v, hn::Set(d, scale), hn::Set(d, centre)));
    sums[k] = hn::Add(sums[k], deviation);
    squares[k] = hn::MulAdd(deviation, deviation, squares[k]);
  });
  const auto total = [](const std::array<Vector, kChains>& chains) HWY_ATTR {
    return hn::ReduceSum(d, hn::Add(hn::Add(chains[0], chains[1]), hn::Add(chains[2], chains[3])));
  };
  return {total(sums), total(squares)};
}

Bracketed bracket(std::span<const double> values, double low, double high, double* inside) {
  LaneCounter below;
  LaneCounter at_low;
  LaneCounter at_high;
  std::size_t count = 0;
  for_each_vector(values, [&, lows = hn::Set(d, low), highs = hn::Set(d, high)](Vector v) HWY_ATTR {
    below.add(hn::Lt(v, lows));
    at_low.add(hn::Eq(v, lows));
    at_high.add(hn::Eq(v, highs));
    const auto within = hn::And(hn::Gt(v, lows), hn::Lt(v, highs));
    // A whole vector is stored only where it fits.
    count += count + hn::Lanes(d) <= values.size() ? hn::CompressStore(v, within, d, inside + count)
                                                   : hn::CompressBlendedStore(v, within, d, inside + count);
  });
  return {below.total(), at_low.total(), count, low == high ? 0 : at_high.total()};
}

std::size_t count_outside(std::span<const double> values, double low, double high) {
  LaneCounter count;
  for_each_vector(
      values, [&](Vector v) HWY_ATTR { count.add(hn::Or(hn::Lt(v, hn::Set(d, low)), hn::Gt(v, hn::Set(d, high)))); });
  return count.total();
}

std::size_t find_outside(std::span<const double> values, std::size_t first, double low, double high) {
  for (; first + hn::Lanes(d) <= values.size(); first += hn::Lanes(d)) {
    const Vector v = load_ahead(values, first);
    const auto outside = hn::Or(hn::Lt(v, hn::Set(d, low)), hn::Gt(v, hn::Set(d, high)));
    if (!hn::AllFalse(d, outside)) return first + hn::FindKnownFirstTrue(d, outside);
  }
  while (first < values.size() && !(values[first] < low) && !(values[first] > high)) ++first;
  return first;
}

std::size_t clip(std::span<const double> values, double low, double high, double* out) {
  LaneCounter changed;
  transform(values, low, out, [&](Vector v) HWY_ATTR {
    const auto under = hn::Lt(v, hn::Set(d, low));
    const auto over = hn::Gt(v, hn::Set(d, high));
    changed.add(hn::Or(under, over));
    return hn::IfThenElse(under, hn::Set(d, low), hn::IfThenElse(over, hn::Set(d, high), v));
  });
  return changed.total();
}

std::size_t fill_gaps(std::span<const double> values, double filling, double* out) {
  LaneCounter changed;
  transform(values, 0, out, [&](Vector v) HWY_ATTR {
    const auto gap = hn::IsNaN(v);
    changed.add(gap);
    return hn::IfThenElse(gap, hn::Set(d, filling), v);
  });
  return changed.total();
}

void mark_gaps(std::span<const double> values, double* out) {
  transform(values, 0, out, [&](Vector v) HWY_ATTR { return hn::IfThenZeroElse(hn::Eq(v, v), hn::Set(d, 1)); });
}

void standardise(std::span<const double> values, double centre, double spread, double* out) {
  const double scale = spread > 1 ? 0.5 : 1;  // Halving is exact, and changes no digit of the quotient.
  transform(values, 0, out, [&](Vector v) HWY_ATTR {
    return hn::Div(hn::MulSub(v, hn::Set(d, scale), hn::Set(d, centre * scale)), hn::Set(d, spread * scale));
  });
}

void stretch(std::span<const double> values, double factor, double shift, double* out) {
  transform(values, 0, out, [&](Vector v) HWY_ATTR { return hn::MulAdd(v, hn::Set(d, factor), hn::Set(d, shift)); });
}

void shift_and_stretch(std::span<const double> values, double centre, double factor, double* out) {
  transform(values, 0, out, [&](Vector v) HWY_ATTR {
    return hn::IfThenElseZero(hn::Eq(v, v), hn::Mul(hn::Sub(v, hn::Set(d, centre)), hn::Set(d, factor)));
  });
}

std::size_t list_gaps(std::span<const double> values, std::uint32_t* rows) {
  std::size_t count = 0;
  for (std::size_t first = 0; first < values.size(); first += 64) {
    std::uint64_t gaps = 0;
    const std::size_t length = std::min<std::size_t>(64, values.size() - first);
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= length; i += hn::Lanes(d))
      gaps |= hn::BitsFromMask(d, hn::IsNaN(load_ahead(values, first + i))) << i;
    for (; i < length; ++i) gaps |= static_cast<std::uint64_t>(std::isnan(values[first + i])) << i;
    for (; gaps != 0; gaps &= gaps - 1)
      rows[count++] = static_cast<std::uint32_t>(first + static_cast<std::size_t>(std::countr_zero(gaps)));
  }
  return count;
}

void count_edges(std::span<const double> values, std::span<const double> edges, double* out) {
  transform(values, 0, out, [&](Vector v) HWY_ATTR {
    Vector count = hn::IfThenElseZero(hn::IsNaN(v), v);
    for (const double edge : edges) count = hn::MaskedAddOr(count, hn::Ge(v, hn::Set(d, edge)), count, hn::Set(d, 1));
    return count;
  });
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(extent_of);
HWY_EXPORT(deviations_from);
HWY_EXPORT(bracket);
HWY_EXPORT(count_outside);
HWY_EXPORT(find_outside);
HWY_EXPORT(clip);
HWY_EXPORT(fill_gaps);
HWY_EXPORT(mark_gaps);
HWY_EXPORT(standardise);
HWY_EXPORT(stretch);
HWY_EXPORT(shift_and_stretch);
HWY_EXPORT(list_gaps);
HWY_EXPORT(count_edges);

Extent extent_of(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(extent_of)(values); }

Deviations deviations_from(std::span<const double> values, double scale, double centre) {
  return HWY_DYNAMIC_DISPATCH(deviations_from)(values, scale, centre);
}

Bracketed bracket(std::span<const double> values, double low, double high, double* inside) {
  return HWY_DYNAMIC_DISPATCH(bracket)(values, low, high, inside);
}

std::size_t count_outside(std::span<const double> values, double low, double high) {
  return HWY_DYNAMIC_DISPATCH(count_outside)(values, low, high);
}

std::size_t find_outside(std::span<const double> values, std::size_t first, double low, double high) {
  return HWY_DYNAMIC_DISPATCH(find_outside)(values, first, low, high);
}

std::size_t clip(std::span<const double> values, double low, double high, double* out) {
  return HWY_DYNAMIC_DISPATCH(clip)(values, low, high, out);
}

std::size_t fill_gaps(std::span<const double> values, double filling, double* out) {
  return HWY_DYNAMIC_DISPATCH(fill_gaps)(values, filling, out);
}

void mark_gaps(std::span<const double> values, double* out) { HWY_DYNAMIC_DISPATCH(mark_gaps)(values, out); }

void standardise(std::span<const double> values, double centre, double spread, double* out) {
  HWY_DYNAMIC_DISPATCH(standardise)(values, centre, spread, out);
}

void stretch(std::span<const double> values, double factor, double shift, double* out) {
  HWY_DYNAMIC_DISPATCH(stretch)(values, factor, shift, out);
}

void shift_and_stretch(std::span<const double> values, double centre, double factor, double* out) {
  HWY_DYNAMIC_DISPATCH(shift_and_stretch)(values, centre, factor, out);
}

std::size_t list_gaps(std::span<const double> values, std::uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(list_gaps)(values, rows);
}

void count_edges(std::span<const double> values, std::span<const double> edges, double* out) {
  HWY_DYNAMIC_DISPATCH(count_edges)(values, edges, out);
}

}  // namespace tamis
#endif
