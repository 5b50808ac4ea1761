#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/base/job.h"
#include "tamis/base/random.h"
#include "tamis/models/labels.h"
#include "tamis/models/ranks.h"

namespace tamis {

// A row goes left if its value is at most the threshold. A leaf sends every row to itself, so that many rows can walk
// in step without asking which of them have arrived.
struct Node {
  double threshold = std::numeric_limits<double>::infinity();
  std::uint32_t feature = 0;
  std::uint32_t left : 31 = 0;  // The right child follows the left.
  std::uint32_t gaps_go_right : 1 = 0;

  std::uint32_t next(double value) const {
    return left + ((value > threshold ? 1U : 0U) | (std::isnan(value) ? gaps_go_right : 0U));
  }
};

// The root is node 0, and a parent comes before its children.
struct Tree {
  std::vector<Node> nodes;
  std::vector<double> values;      // For each node its mean, or the share of each class.
  std::vector<double> weights;     // The share of the training weight that reached each node.
  std::vector<double> impurities;  // Gini, entropy in bits, or the variance in units of the target's size.

  bool is_leaf(std::size_t node) const { return nodes[node].left == node; }
  // The node's share of the weight times its fall in impurity.
  double gain(std::size_t node) const {
    const auto weighted = [&](std::size_t at) { return weights[at] * impurities[at]; };
    return is_leaf(node) ? 0
                         : std::max(0.0, weighted(node) - weighted(nodes[node].left) - weighted(nodes[node].left + 1));
  }
  void serialise(Archive& archive) { archive(nodes, values, weights, impurities); }
};

// For classes. Numbers are always split by squared error.
enum class Criterion : std::uint8_t { gini, entropy };

// As in scikit-learn, the limits on rows count distinct rows, whatever their weights.
struct TreeOptions {
  Criterion criterion = Criterion::gini;
  std::size_t max_depth = std::numeric_limits<std::size_t>::max();
  std::size_t min_samples_split = 2;
  std::size_t min_samples_leaf = 1;
  // Features drawn at each node; 0 for all. More are drawn if none of them can split it.
  std::size_t max_features = 0;
};

// Grows a tree on the rows whose weight is positive. Every threshold of every drawn feature is considered.
//
// A feature with gaps is judged on its known rows, with the gain multiplied by their share, and its gaps then go to the
// side that suits them best; it may also split the known rows from the gaps. Where a node saw no gap, gaps follow most
// of the weight.
Tree grow_tree(const RankedTable& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job);

}  // namespace tamis
