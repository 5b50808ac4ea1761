// A decision tree, whether Tamis grew it or another library did.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tamis/base/archive.h"

namespace tamis {

// A row goes left if its value is at most the threshold. A leaf sends every row to itself, so that many rows can walk
// in step without asking which of them have arrived.
struct Node {
  double threshold =
      std::numeric_limits<double>::infinity();  // Or, for a split of levels, its place in the tree's list.
  std::uint32_t feature : 30 = 0;
  std::uint32_t splits_levels : 1 = 0;
  std::uint32_t continues : 1 = 0;  // It is a part of its parent's split into one branch for each level.
  std::uint32_t left : 31 = 0;      // The right child follows the left.
  std::uint32_t gaps_go_right : 1 = 0;

  // For a node that does not split levels.
  std::uint32_t next(double value) const {
    return left + ((value > threshold ? 1U : 0U) | (std::isnan(value) ? gaps_go_right : 0U));
  }
};

// The levels, as sorted codes, that go to each side.
struct LevelSets {
  std::vector<std::uint32_t> left;
  std::vector<std::uint32_t> right;
  bool others_go_right = false;

  void serialise(Archive& archive) { archive(left, right, others_go_right); }
};

// The root is node 0, and a parent comes before its children.
struct Tree {
  std::vector<Node> nodes;
  std::vector<LevelSets> level_sets;
  std::vector<double> values;       // For each node its mean, or the share of each class.
  std::vector<double> weights;      // The share of the training weight that reached each node.
  std::vector<std::uint32_t> rows;  // The distinct training rows that reached it, if Tamis grew the tree.
  std::vector<double> impurities;   // Gini, entropy in bits, or the variance of the labels times `label_scale`.
  double label_scale = 1;
  double total_weight = 1;
  std::size_t first_output = 0;     // Where its values go among a forest's.
  std::vector<std::uint8_t> drawn;  // A bit for each training row, if it grew on a bootstrap.

  std::size_t width() const { return values.size() / nodes.size(); }
  bool is_leaf(std::size_t node) const { return nodes[node].left == node; }
  bool is_out_of_bag(std::size_t row) const { return (drawn[row / 8] >> row % 8 & 1) == 0; }
  const LevelSets& sets_of(const Node& node) const { return level_sets[static_cast<std::size_t>(node.threshold)]; }

  std::uint32_t next(const Node& node, double value) const {
    if (node.splits_levels == 0 || std::isnan(value)) return node.next(value);
    const LevelSets& sets = sets_of(node);
    const bool is_listed =
        value >= 0 && value < 0x1p32 &&
        std::ranges::binary_search(sets.others_go_right ? sets.left : sets.right, static_cast<std::uint32_t>(value));
    return node.left + (is_listed == sets.others_go_right ? 0U : 1U);
  }

  double cover_ratio(std::size_t parent, std::size_t child) const {
    const double cover = weights[nodes[parent].left] + weights[nodes[parent].left + 1];
    return cover > 0 ? weights[child] / cover : 0.5;
  }

  // The node's share of the weight times its fall in impurity.
  double gain(std::size_t node) const {
    const auto weighted = [&](std::size_t at) { return weights[at] * impurities[at]; };
    return is_leaf(node) ? 0
                         : std::max(0.0, weighted(node) - weighted(nodes[node].left) - weighted(nodes[node].left + 1));
  }

  void serialise(Archive& archive) {
    archive(nodes, level_sets, values, weights, rows, impurities, label_scale, total_weight, first_output, drawn);
  }
};

// A node's children as people see them: two, or one for each level.
struct Branch {
  std::uint32_t node;
  std::uint32_t parent;  // The two-way node just above it.
};
std::vector<Branch> branches_of(const Tree& tree, std::uint32_t node);

// In such branches.
std::size_t depth_of(const Tree& tree);

// The nodes depth first and left before right, which is how scikit-learn numbers them.
std::vector<std::uint32_t> preorder(const Tree& tree);
// Each node's place in that order.
std::vector<std::uint32_t> preorder_numbers(const Tree& tree);

}  // namespace tamis
