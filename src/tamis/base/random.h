#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace tamis {

inline constexpr std::array<std::uint64_t, 2> kMixFactors = {0xbf58476d1ce4e5b9ULL, 0x94d049bb133111ebULL};

// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): a bijection in which every bit depends on every other.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * kMixFactors[0];
  bits = (bits ^ (bits >> 27U)) * kMixFactors[1];
  return bits ^ (bits >> 31U);
}

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15ULL;

// A hash of two values in order. It also derives the seed of a stream from its parent's seed and its own number.
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  return mix(mix(first + kGoldenRatio) ^ second);
}

// A SplitMix64 stream. Unlike the standard distributions, it gives the same draws with every compiler.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t next() { return mix(state_ += kGoldenRatio); }

  // Uniform on [0, bound), for a bound of at most 2^32.
  std::uint32_t below(std::size_t bound) {
    const std::uint64_t bits = next();
    return static_cast<std::uint32_t>(((bits >> 32U) * bound + ((bits & 0xffffffffU) * bound >> 32U)) >> 32U);
  }

  // Uniform on [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  std::vector<std::uint32_t> permutation(std::size_t size) {
    std::vector<std::uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0U);
    for (std::size_t i = size; i > 1; --i) std::swap(order[i - 1], order[below(i)]);
    return order;
  }

 private:
  std::uint64_t state_;
};

}  // namespace tamis
