#include "tamis/table/hashing.h"

#include <algorithm>
#include <array>
#include <bit>

#include "tamis/base/random.h"
#include "tamis/table/levels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/table/hashing.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

using Tag = hn::ScalableTag<std::uint64_t>;
using Words = hn::Vec<Tag>;
constexpr Tag d;

// As `mix`.
HWY_INLINE Words mixed(Words bits) {
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<30>(bits)), hn::Set(d, kMixFactors[0]));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<27>(bits)), hn::Set(d, kMixFactors[1]));
  return hn::Xor(bits, hn::ShiftRight<31>(bits));
}

// Calls `visit(first, count)` for each vector's worth of `size` cells.
template <class Visit>
HWY_INLINE void for_each_vector(std::size_t size, const Visit& visit) {
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) visit(i, hn::Lanes(d));
  if (i < size) visit(i, size - i);
}

template <class Load>
HWY_INLINE void fold(std::span<std::uint64_t> hashes, const Load& load) {
  for_each_vector(hashes.size(), [&, out = hashes.data()](std::size_t i, std::size_t count) HWY_ATTR {
    const Words earlier = hn::Mul(hn::LoadN(d, out + i, count), hn::Set(d, kGoldenRatio));
    hn::StoreN(mixed(hn::Add(earlier, load(i, count))), d, out + i, count);
  });
}

}  // namespace

void fold_words(const std::uint64_t* words, std::span<std::uint64_t> hashes) {
  fold(hashes, [&](std::size_t i, std::size_t count) HWY_ATTR { return hn::LoadN(d, words + i, count); });
}

void fold_reals(const double* values, std::span<std::uint64_t> hashes) {
  fold(hashes, [&](std::size_t i, std::size_t count) HWY_ATTR {
    const hn::RebindToFloat<Tag> reals;
    const auto v = hn::LoadN(reals, values + i, count);
    return hn::IfThenElse(hn::RebindMask(d, hn::IsNaN(v)), hn::Set(d, 1), hn::BitCast(d, hn::Add(v, hn::Zero(reals))));
  });
}

Fingerprint fingerprint_of(std::span<const std::uint64_t> hashes, const std::uint64_t* keys) {
  Words least = hn::Set(d, Fingerprint().least);
  Words greatest = hn::Zero(d);
  Words sum = hn::Zero(d);
  for_each_vector(hashes.size(), [&](std::size_t i, std::size_t count) HWY_ATTR {
    const Words own = hn::LoadN(d, hashes.data() + i, count);
    least = hn::Min(least, hn::LoadNOr(least, d, hashes.data() + i, count));
    greatest = hn::Max(greatest, own);
    sum = hn::Add(sum, mixed(hn::Xor(own, hn::LoadN(d, keys + i, count))));  // Zeros mix to zero.
  });
  return {hn::ReduceMin(d, least), hn::ReduceMax(d, greatest), hn::ReduceSum(d, sum)};
}

// Of at most 64 rows.
std::uint64_t mark_drawn(std::span<const std::uint64_t> keys, std::uint64_t seed, std::uint64_t most) {
  std::uint64_t marks = 0;
  for_each_vector(keys.size(), [&](std::size_t i, std::size_t count) HWY_ATTR {
    const Words state = mixed(hn::Xor(hn::LoadN(d, keys.data() + i, count), hn::Set(d, seed)));
    const Words draw = mixed(hn::Add(state, hn::Set(d, kGoldenRatio)));
    marks |= hn::BitsFromMask(d, hn::AndNot(hn::Gt(draw, hn::Set(d, most)), hn::FirstN(d, count))) << i;
  });
  return marks;
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(fold_words);
HWY_EXPORT(fold_reals);
HWY_EXPORT(fingerprint_of);
HWY_EXPORT(mark_drawn);

namespace {

// One that a real can hold has that real's word.
std::uint64_t word_of(std::int64_t value) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53U;
  if (value == kIntegerGap) return 1;
  return std::abs(value) <= kExact ? std::bit_cast<std::uint64_t>(static_cast<double>(value))
                                   : static_cast<std::uint64_t>(value);
}

}  // namespace

void hash_cells(const Column& column, std::span<std::uint64_t> hashes, std::size_t first) {
  const auto fold = [&](const auto& word_at) {
    std::array<std::uint64_t, 256> words;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t start = 0; start < hashes.size(); start += words.size()) {
      const std::size_t count = std::min(words.size(), hashes.size() - start);
      for (std::size_t i = 0; i < count; ++i) words[i] = word_at(first + start + i);
      HWY_DYNAMIC_DISPATCH(fold_words)(words.data(), hashes.subspan(start, count));
    }
  };
  std::visit(
      Overload{[&](const Reals& reals) { HWY_DYNAMIC_DISPATCH(fold_reals)(reals.data() + first, hashes); },
               [&](const Integers& values) { fold([&](std::size_t row) { return word_of(values[row]); }); },
               [&](const Times& times) {
                 const auto scale = static_cast<std::uint64_t>(1'000'000'000 / times.ticks_per_second);
                 fold([&](std::size_t row) {
                   return times.ticks[row] == kIntegerGap ? 1 : static_cast<std::uint64_t>(times.ticks[row]) * scale;
                 });
               },
               [](const Opaque&) {},
               [&](const SparseReals&) {
                 HWY_DYNAMIC_DISPATCH(fold_reals)(to_reals(slice(column, first, hashes.size())).data(), hashes);
               },
               [&](const Levels& levels) {
                 if (levels.names.size() > hashes.size() / 2)
                   return fold([&](std::size_t row) { return hash_text(levels[row]); });
                 std::vector<std::uint64_t> own = {hash_text("")};
                 for (const std::string_view name : levels.names) own.push_back(hash_text(name));
                 fold([&](std::size_t row) { return own[static_cast<std::size_t>(levels.codes[row] - kLevelGap)]; });
               },
               [&](const Texts& texts) { fold([&](std::size_t row) { return hash_text(texts[row]); }); }},
      column);
}

void Fingerprint::update(std::span<const std::uint64_t> hashes, const std::uint64_t* keys) {
  merge(HWY_DYNAMIC_DISPATCH(fingerprint_of)(hashes, keys));
}

void Fingerprint::merge(const Fingerprint& other) {
  *this = {std::min(least, other.least), std::max(greatest, other.greatest), sum + other.sum};
}

std::vector<std::uint32_t> rows_drawn(std::span<const std::uint64_t> keys, std::uint64_t seed, std::uint64_t most) {
  std::vector<std::uint32_t> rows;
  for (std::size_t first = 0; first < keys.size(); first += 64) {
    const std::span own = keys.subspan(first, std::min<std::size_t>(64, keys.size() - first));
    for (std::uint64_t marks = HWY_DYNAMIC_DISPATCH(mark_drawn)(own, seed, most); marks != 0; marks &= marks - 1)
      rows.push_back(static_cast<std::uint32_t>(first + static_cast<std::size_t>(std::countr_zero(marks))));
  }
  return rows;
}

}  // namespace tamis
#endif
