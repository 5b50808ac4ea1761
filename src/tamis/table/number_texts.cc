// The method is Schubfach (Giulietti, 2020). A number is scaled by the power of ten that puts its neighbours from 1 to
// 10 apart. A multiple of 10 that still reads back is then the shortest spelling, and otherwise the nearest integer is.
// From 0.0001 to 1e15, that power is a double and the product is the sum of two, so vectors of doubles do it exactly,
// and no candidate lies just halfway to a neighbour. Other numbers go to fmt.
#include "tamis/table/number_texts.h"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/compile.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/table/number_texts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

static_assert(std::endian::native == std::endian::little);

using Tag = hn::CappedTag<double, NumberTexts::kMostLanes>;
using Vector = hn::Vec<Tag>;
using Words = hn::Vec<hn::RebindToSigned<Tag>>;
constexpr Tag d;
constexpr hn::RebindToSigned<Tag> dw;

constexpr std::array kPowersOfTen = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                                     1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

HWY_INLINE Vector real(double value) { return hn::Set(d, value); }
HWY_INLINE Words word(std::int64_t value) { return hn::Set(dw, value); }

// What rounding took from `product` (Dekker, 1971).
HWY_INLINE Vector product_error(Vector a, Vector b, Vector product) {
  const auto upper_half = [](Vector v) HWY_ATTR {
    const Vector spread = hn::Mul(v, real(0x1p27 + 1));
    return hn::Sub(spread, hn::Sub(spread, v));
  };
  const Vector a_high = upper_half(a);
  const Vector b_high = upper_half(b);
  const Vector a_low = hn::Sub(a, a_high);
  const Vector b_low = hn::Sub(b, b_high);
  const Vector error = hn::MulAdd(a_low, b_high, hn::MulAdd(a_high, b_low, hn::MulSub(a_high, b_high, product)));
  return hn::MulAdd(a_low, b_low, error);
}

// Of a whole number below 2^52.
HWY_INLINE Words to_words(Vector whole) {
  return hn::Xor(hn::BitCast(dw, hn::Add(whole, real(0x1p52))), hn::BitCast(dw, real(0x1p52)));
}

HWY_INLINE Vector quotient(Vector whole, double divisor) {
  return hn::Floor(hn::Mul(hn::Add(whole, real(0.5)), real(1 / divisor)));
}

// Each stage takes a block of numbers. One loop over all stages would be too long a chain for the processor to overlap.
struct Block {
  static constexpr std::size_t kSize = 128;

  template <class Cell>
  struct Cells {
    HWY_ALIGN std::array<Cell, kSize> cells;

    HWY_INLINE auto operator[](std::size_t i) const { return hn::Load(hn::Rebind<Cell, Tag>(), &cells[i]); }
    HWY_INLINE void set(std::size_t i, hn::Vec<hn::Rebind<Cell, Tag>> v) {
      hn::Store(v, hn::Rebind<Cell, Tag>(), &cells[i]);
    }
  };

  Cells<double> values;
  Cells<std::int64_t> decimals;
  Cells<double> reach;  // Half the way to a neighbour.
  Cells<double> high;   // The scaled number is 1e8 high + low + error.
  Cells<double> low;
  Cells<double> error;
  Cells<std::int64_t> first;  // Its seventeen digits.
  Cells<std::int64_t> middle;
  Cells<std::int64_t> last;
};

HWY_INLINE hn::Mask<Tag> is_rare(Vector size) {
  return hn::Or(hn::Ge(size, real(1e15)), hn::And(hn::Lt(size, real(1e-4)), hn::Gt(size, real(0))));
}

HWY_INLINE void scale(Block& block, std::size_t i) {
  const Vector size = hn::Abs(block.values[i]);
  const auto is_usual = hn::AndNot(is_rare(size), hn::Gt(size, real(0)));
  const Words exponent = hn::ShiftRight<52>(hn::BitCast(dw, hn::IfThenElse(is_usual, size, real(1))));
  // 1233 / 4096 is the logarithm of 2.
  const Words decimals = hn::Add(hn::ShiftRight<12>(hn::Mul(hn::Sub(word(1075), exponent), word(1233))), word(1));
  const Vector power = hn::GatherIndex(d, kPowersOfTen.data(), decimals);
  const Vector scaled = hn::Mul(hn::IfThenElseZero(is_usual, size), power);
  const Vector high = hn::Floor(hn::Mul(scaled, real(1e-8)));
  block.decimals.set(i, decimals);
  block.reach.set(i, hn::Mul(hn::BitCast(d, hn::ShiftLeft<52>(hn::Sub(exponent, word(53)))), power));
  block.high.set(i, high);
  block.low.set(i, hn::NegMulAdd(high, real(1e8), scaled));
  block.error.set(i, product_error(hn::IfThenElseZero(is_usual, size), power, scaled));
}

HWY_INLINE void round_to_shortest(Block& block, std::size_t i) {
  // Without the tens, what is left is small enough to keep all the error's bits.
  const Vector tens = hn::Mul(hn::Floor(hn::Mul(block.low[i], real(0.1))), real(10));
  const Vector rest = hn::Add(hn::Sub(block.low[i], tens), block.error[i]);
  const Vector shorter = hn::Mul(hn::Round(hn::Mul(rest, real(0.1))), real(10));
  const auto reads_back = hn::Lt(hn::AbsDiff(rest, shorter), block.reach[i]);
  block.low.set(i, hn::Add(tens, hn::IfThenElse(reads_back, shorter, hn::Round(rest))));
}

// Four digits in each half of a word, of a whole number below 1e8.
HWY_INLINE Words to_fours(Vector whole) {
  const Vector upper = quotient(whole, 1e4);
  return to_words(hn::MulAdd(hn::NegMulAdd(upper, real(1e4), whole), real(0x1p32), upper));
}

HWY_INLINE void split_in_fours(Block& block, std::size_t i) {
  const Vector carry = quotient(block.low[i], 1e8);
  const Vector high = hn::Add(block.high[i], carry);
  const Vector first = quotient(high, 1e8);
  block.first.set(i, to_words(first));
  block.middle.set(i, to_fours(hn::NegMulAdd(first, real(1e8), high)));
  block.last.set(i, to_fours(hn::NegMulAdd(carry, real(1e8), block.low[i])));
}

// A byte for each digit.
HWY_INLINE void split_in_digits(Block& block, std::size_t i) {
  for (Block::Cells<std::int64_t>* part : {&block.middle, &block.last}) {
    const Words fours = (*part)[i];
    const Words hundreds = hn::And(hn::ShiftRight<20>(hn::Mul(fours, word(10'486))), word(0x7f0000007f));
    const Words twos = hn::Sub(hn::ShiftLeft<16>(fours), hn::Mul(hundreds, word((100 << 16U) - 1)));
    const Words tens = hn::And(hn::ShiftRight<10>(hn::Mul(twos, word(103))), word(0x000f000f000f000f));
    part->set(i, hn::Sub(hn::ShiftLeft<8>(twos), hn::Mul(tens, word((10 << 8U) - 1))));
  }
}

HWY_INLINE Words trailing_zeros(Words middle, Words last) {
  const auto is_zero = hn::Eq(last, word(0));
  const Words bits = hn::LeadingZeroCount(hn::IfThenElse(is_zero, middle, last));
  return hn::Add(hn::ShiftRight<3>(bits), hn::IfThenElseZero(is_zero, word(8)));
}

HWY_INLINE Words fields_of(const Block& block, std::size_t i) {
  const Vector value = block.values[i];
  const Words point = hn::Sub(word(NumberTexts::kLongest), block.decimals[i]);
  const Words first = hn::Min(hn::Sub(word(8), hn::Min(block.first[i], word(1))), hn::Sub(point, word(1)));
  const Words whole = hn::Sub(point, first);
  Words fraction = hn::Sub(block.decimals[i], trailing_zeros(block.middle[i], block.last[i]));
  const auto may_group = hn::And(hn::Ge(hn::Abs(value), real(1)), hn::Lt(hn::Abs(value), real(1000)));
  fraction = hn::IfThenElse(hn::And(hn::RebindMask(dw, may_group), hn::Eq(fraction, word(3))), word(4), fraction);
  const Words length = hn::Add(whole, hn::IfThenElseZero(hn::Gt(fraction, word(0)), hn::Add(fraction, word(1))));
  const Words has_sign = hn::And(hn::ShiftRight<63>(hn::BitCast(dw, value)), word(1));
  const Words fields =
      hn::Or(hn::Or(hn::ShiftLeft<8 * NumberTexts::kHasSign>(has_sign), hn::ShiftLeft<8 * NumberTexts::kFirst>(first)),
             hn::Or(hn::ShiftLeft<8 * NumberTexts::kWhole>(whole), hn::ShiftLeft<8 * NumberTexts::kUnsigned>(length)));
  return hn::IfThenZeroElse(hn::RebindMask(dw, hn::IsNaN(value)), fields);
}

// All of it counts as the whole part.
HWY_NOINLINE void spell_rare(double value, std::int64_t* place) {
  std::array<char, NumberTexts::kLongest + 8> text{};
  const std::int64_t length = fmt::format_to(text.data(), FMT_COMPILE("{}"), value) - text.data();
  std::memcpy(place, text.data(), NumberTexts::kLongest);
  place[NumberTexts::kPlaceWords - 1] = length << 8 * NumberTexts::kWhole | length << 8 * NumberTexts::kUnsigned;
}

HWY_INLINE void store_places(const Block& block, std::size_t i, std::int64_t* places) {
  const Words zeros = word(0x3030303030303030);
  hn::StoreInterleaved4(hn::Or(zeros, hn::ShiftLeft<56>(block.first[i])), hn::Or(zeros, block.middle[i]),
                        hn::Or(zeros, block.last[i]), fields_of(block, i), dw, places + i * NumberTexts::kPlaceWords);
  for (std::uint64_t rare = hn::BitsFromMask(d, is_rare(hn::Abs(block.values[i]))); rare != 0; rare &= rare - 1) {
    const std::size_t own = i + static_cast<std::size_t>(std::countr_zero(rare));
    spell_rare(block.values.cells[own], places + own * NumberTexts::kPlaceWords);
  }
}

}  // namespace

void spell_numbers(std::span<const double> values, std::int64_t* places) {
  Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): each stage sets what the next reads.
  for (std::size_t first = 0; first < values.size(); first += Block::kSize) {
    const std::size_t size = std::min(Block::kSize, values.size() - first);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d))
      block.values.set(i, hn::LoadN(d, &values[first + i], size - i));
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) scale(block, i);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) round_to_shortest(block, i);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) split_in_fours(block, i);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) split_in_digits(block, i);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d))
      store_places(block, i, places + first * NumberTexts::kPlaceWords);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(spell_numbers);

void NumberTexts::spell(std::span<const double> values) {
  words_.resize(std::max(words_.size(), (values.size() + kMostLanes) * kPlaceWords));
  HWY_DYNAMIC_DISPATCH(spell_numbers)(values, words_.data());
}

}  // namespace tamis
#endif
