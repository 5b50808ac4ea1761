// What the grower of a tree asks of a criterion.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>

#include "tamis/models/tree/grow.h"

namespace tamis {

// The training rows in a node.
struct NodeRows {
  std::size_t count = 0;
  const std::uint32_t* rows = nullptr;
  const double* labels = nullptr;
  const double* weights = nullptr;
};

// A feature as a node sees it.
struct Candidate {
  std::uint32_t feature = 0;
  const std::uint32_t* ranks = nullptr;
  std::size_t stride = 1;  // The same for all the candidates of a node.
  // No known rank in the node lies outside these.
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  bool has_gaps = false;

  std::uint32_t rank(std::size_t row) const { return ranks[row * stride]; }
};

// A split between two ranks that are neighbours in the node. If the right one is kGapRank, it parts known rows from
// gaps.
struct Cut {
  double gain = -1;  // The fall in weighted impurity, or negative if no split has been found.
  std::uint32_t feature = 0;
  std::uint32_t left_rank = 0;
  std::uint32_t right_rank = 0;

  bool found() const { return gain >= 0; }
};

inline double threshold_between(double below, double above) {
  const double middle = std::midpoint(below, above);
  return middle < above ? middle : below;
}

struct NodeSummary {
  double weight = 0;
  bool pure = false;
};

// Gains that differ by less than this share of the node's impurity are equal, and the first of them wins. Rounding, and
// so the target's units, then cannot choose between splits.
inline constexpr double kTieTolerance = 1e-11;

// What all the nodes of one tree share.
struct SplitLimits {
  std::size_t rows = 0;
  std::size_t min_leaf = 1;
  double least_weight = 1;
  bool whole_weights = true;
  double min_leaf_weight = 0;

  bool allows(double side, double whole) const {
    return min_leaf_weight == 0 || std::min(side, whole - side) >= min_leaf_weight;
  }
};

class NodeSplitter {
 public:
  NodeSplitter() = default;
  NodeSplitter(const NodeSplitter&) = delete;
  NodeSplitter& operator=(const NodeSplitter&) = delete;
  virtual ~NodeSplitter() = default;

  // Makes `node` the current one, and writes its value and its impurity.
  virtual NodeSummary open(const NodeRows& node, std::span<double> value, double& impurity) = 0;
  // The best split of the current node.
  virtual Cut search(std::span<const Candidate> candidates) = 0;
  // A cut's gain as a fall in weight times impurity.
  virtual double plain_gain(double gain) const = 0;

  // The ranks of the current node's rows on the feature that won the search.
  virtual const std::uint32_t* ranks_of(const Candidate& winner) = 0;
  // Whether the gaps among those ranks fit the right side better. Rows up to `left_rank` are on the left.
  virtual bool gaps_fit_right(const std::uint32_t* ranks, std::uint32_t left_rank) = 0;
};

// Squared error, for labels of about unit size. On labels 0 and 1 it is half of Gini's index, so it serves two classes.
std::unique_ptr<NodeSplitter> make_variance_splitter(const SplitLimits& limits);

std::unique_ptr<NodeSplitter> make_class_splitter(const SplitLimits& limits, std::size_t classes, Criterion criterion);

}  // namespace tamis
