// The best split of a node by a category.
#pragma once

#include <span>
#include <vector>

#include "tamis/models/tree/node_splitter.h"

namespace tamis {

struct LevelCut {
  double gain = -1;    // The fall in weighted impurity, or negative if there is no split.
  double entropy = 0;  // Of the branches' weights, in bits.
  LevelSets sets;      // As ranks.
  bool gaps_go_right = false;
};

double entropy_of_weights(std::span<const double> weights);

class LevelSplitter {
 public:
  // With no classes it lowers the squared error.
  LevelSplitter(const SplitLimits& limits, std::size_t classes, Criterion criterion)
      : limits_(limits), classes_(classes), criterion_(criterion), width_(2 + std::max<std::size_t>(1, classes)) {}

  // For numbers or two classes, the best subset is a run of the levels in the order of their means (Fisher, 1958). For
  // more classes it tries every subset of up to ten levels, and beyond that the runs in the order of each class's
  // share.
  LevelCut subsets(const NodeRows& node, const Candidate& candidate);

  // The gain of one branch for each level, with the first of the two-way splits that part them. Gaps and unseen levels
  // follow the heaviest.
  LevelCut multiway(const NodeRows& node, const Candidate& candidate);
  LevelCut halves(const NodeRows& node, const Candidate& candidate);

 private:
  // The count, the weight, and then the sum of the labels or the weight of each class.
  using Sums = std::vector<double>;

  void tally(const NodeRows& node, const Candidate& candidate);
  std::span<const double> sums_of(std::size_t level) const { return {&sums_[level * width_], width_}; }
  double purity(std::span<const double> sums) const;
  bool is_enough(std::span<const double> sums) const;
  double gain_of(const Sums& left);
  LevelCut cut_of(std::span<const std::size_t> left_levels) const;

  SplitLimits limits_;
  std::size_t classes_;
  Criterion criterion_;
  std::size_t width_;
  std::vector<std::uint32_t> place_of_rank_;
  std::vector<std::uint32_t> ranks_;  // Of the node's levels, rising.
  std::vector<double> sums_;
  Sums known_;
  Sums gaps_;
  Sums right_;
};

}  // namespace tamis
