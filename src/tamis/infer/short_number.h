// Most numbers in files are short, and differ in length from one row to the next, which defeats the branch predictor
// in a loop over digits. These read all the digits at once, as the bytes of a word.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tamis::short_number {

inline constexpr std::uint64_t kOnes = 0x0101010101010101;

// The eight bytes before `end`, each less '0', with zeros for those before the start. `text` has at least four.
inline std::uint64_t word_before(std::string_view text, std::ptrdiff_t end) {
  const auto half = [&](std::ptrdiff_t start) -> std::uint64_t {
    const std::ptrdiff_t inside = std::max<std::ptrdiff_t>(start, 0);
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, &text[static_cast<std::size_t>(inside)], 4);
    return static_cast<std::uint32_t>(std::uint64_t{bytes ^ 0x30303030U}
                                      << 8 * std::min<std::ptrdiff_t>(inside - start, 4));
  };
  return half(end - 8) | half(end - 4) << 32U;
}

// The top bit of each byte that is above 9.
inline std::uint64_t non_digits(std::uint64_t word) {
  return (((word & 0x7f * kOnes) + 0x76 * kOnes) | word) & 0x80 * kOnes;
}

inline std::uint64_t value_of(std::uint64_t word) {
  word = (word * 10 + (word >> 8U)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16U)) & 0x0000ffff0000ffff;
  return (word * 10'000 + (word >> 32U)) & 0xffffffff;
}

inline bool suits(std::string_view text, std::size_t longest) {
  return std::endian::native == std::endian::little && text.size() >= 4 && text.size() <= longest;
}

// From four to eight digits. Returns false for anything else.
inline bool read_integer(std::string_view text, std::int64_t& out) {
  if (!suits(text, 8)) return false;
  const std::uint64_t word = word_before(text, std::ssize(text));
  out = static_cast<std::int64_t>(value_of(word));
  return non_digits(word) == 0;
}

// From four to sixteen bytes, which are digits but for a point among the last eight. The digits and the power of ten
// are both exact as doubles, so their quotient is correctly rounded (Clinger, 1990).
inline bool read_real(std::string_view text, double& out) {
  static constexpr std::array<double, 8> kPowers = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
  if (!suits(text, 16)) return false;
  const std::uint64_t first = text.size() > 8 ? word_before(text, std::ssize(text) - 8) : 0;
  const std::uint64_t last = word_before(text, std::ssize(text));
  const std::uint64_t mark = non_digits(last);
  if (non_digits(first) != 0 || mark == 0 || (mark & (mark - 1)) != 0) return false;
  const auto place = static_cast<std::size_t>(std::countr_zero(mark)) / 8;
  if (text[text.size() + place - 8] != '.') return false;
  const std::uint64_t before = (mark >> 7U) - 1;
  const std::uint64_t joined = (last & before) << 8U | (last & ~before << 8U);
  const std::uint64_t digits = (text.size() > 8 ? value_of(first) * 10'000'000 : 0) + value_of(joined);
  out = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[place];
  return true;
}

}  // namespace tamis::short_number
