// Most of a tree's nodes are small. Their rows are sorted by a network (Batcher's merge exchange) in which each lane of
// a vector is a feature, and then scanned for all those features at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tamis/models/tree/split_kernels.h"

namespace tamis {

struct SortedLanes {
  static constexpr std::size_t kMostRows = 40;
  static constexpr std::size_t kLanes = 16;
  static constexpr unsigned kIndexBits = 6;
  static constexpr std::uint32_t kGap = kGapRank >> kIndexBits;  // Ranks must be below this.

  // keys[place][lane] holds a rank and, in its low bits, the row's index in the node. Gaps come last.
  alignas(64) std::array<std::array<std::uint32_t, kLanes>, kMostRows> keys{};

  std::uint32_t rank(std::size_t place, std::size_t lane) const { return keys[place][lane] >> kIndexBits; }
  std::size_t index(std::size_t place, std::size_t lane) const { return keys[place][lane] & ((1U << kIndexBits) - 1); }

  static bool can_sort(const NodeRows& node, std::span<const Candidate> candidates) {
    return node.count <= kMostRows && std::ranges::all_of(candidates, [](const auto& one) { return one.high < kGap; });
  }

  // Takes at most kLanes candidates.
  void sort(const NodeRows& node, std::span<const Candidate> candidates);

  // Replaces `best` with any split of those candidates that lowers the squared error more.
  void improve(const NodeRows& node, const Residuals& residuals, std::span<const Candidate> candidates,
               const SplitLimits& limits, Cut& best) const;
};

}  // namespace tamis
