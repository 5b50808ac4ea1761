// Rules out nearly all of a node's thresholds without sorting its rows.
//
// One pass counts the rows into buckets of ranks, in single precision. The gain at a bucket's edge is then known up to
// rounding, and no threshold inside it can do better than if all the bucket's positive, or all its negative, residuals
// came first. Only a bucket whose bound reaches the best edge of any feature can hold the best split, so the exact
// search visits few. The bounds allow for rounding: the screen never changes the result.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tamis/models/tree/split_kernels.h"

namespace tamis {

struct RankWindow {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

class SplitScreen {
 public:
  static constexpr std::size_t kMostBuckets = 256;
  static constexpr std::size_t kMostRows = std::size_t{1} << 24U;  // Single precision counts exactly up to here.

  // Sums over the rows in a bucket.
  struct alignas(16) Bucket {
    float weight, residual, magnitude, count;
  };

  // What the screen found for one candidate.
  struct Bounds {
    std::uint64_t multiplier = 0;  // A rank's bucket is (rank − low) · multiplier / 2^32.
    std::size_t buckets = 0;
    float least = 0;  // Some split gains at least this, or it is negative.
    float most = 0;   // No split gains more.

    std::array<float, kMostBuckets> most_by_bucket;
  };

  explicit SplitScreen(const SplitLimits& limits);

  // Returns a gain that the best split is sure to reach, or a negative number.
  double run(const NodeRows& node, const Residuals& residuals, std::span<const Candidate> candidates);

  // The ranks of the i-th candidate after which a split could gain `gain`, if any can.
  std::optional<RankWindow> window(std::size_t i, const Candidate& candidate, double gain) const;

 private:
  SplitLimits limits_;
  Buffer<Bucket> terms_;  // What each row adds to its bucket.
  std::vector<Bounds> bounds_;
};

}  // namespace tamis
