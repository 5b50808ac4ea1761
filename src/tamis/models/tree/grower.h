// Grows one part of a tree, depth first.
#pragma once

#include <array>
#include <vector>

#include "tamis/models/tree/split_kernels.h"

namespace tamis {

// What the parts of a tree share. Each writes only to its own rows.
struct TreeWorkspace {
  struct Side {
    Buffer<std::uint32_t> rows;
    Buffer<double> labels;
    Buffer<double> weights;

    RowSlots at(std::size_t first) {
      return {rows.writable() + first, labels.writable() + first, weights.writable() + first};
    }
  };

  const RankedTable* table = nullptr;
  TreeOptions options;
  std::size_t classes = 0;
  SplitLimits limits;
  std::array<Side, 2> sides;  // A split moves its rows from one to the other.

  // On labels 0 and 1, the squared error is half of Gini's index.
  bool is_by_variance() const { return classes == 0 || (classes == 2 && options.criterion == Criterion::gini); }
};

struct RankRange {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

// A node that is yet to be grown.
struct PendingNode {
  std::uint32_t node = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t depth = 0;
  std::size_t side = 0;
  std::vector<RankRange> ranges;  // For each feature.
};

struct Subtree {
  Tree tree;                               // Its root is the pending node. Weights are sums, and labels still scaled.
  std::vector<std::uint32_t> gapless;      // Nodes that saw no gap, and so have no direction for one yet.
  std::vector<PendingNode> pending_nodes;  // With `splits_once`, the children.
};

Subtree grow_subtree(TreeWorkspace& workspace, const PendingNode& pending, bool splits_once, std::uint64_t seed,
                     const Job& job);

}  // namespace tamis
