// Permutation importance of trees: what a model loses when a group of columns is shuffled.
//
// A row walks each tree once. Where a shuffled value would first have turned it aside, another walk starts from there;
// every other shuffle leaves that tree's prediction as it is.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

enum class Loss : std::uint8_t {
  squared,
  absolute,
  wrong_class,  // The class is the greatest output or, if there is one output, whether that is above 0.
  wrong_order,  // 1 − AUC of the last output, for labels of 0 and 1.
  log,          // Of outputs that are the shares of classes. A hundredth of each is spread evenly, since one may be 0.
};

struct PermutationOptions {
  std::vector<std::vector<std::size_t>> groups;  // Columns that are shuffled together. No two share one.
  std::size_t repeats = 5;
  std::uint64_t seed = 0;
  Loss loss = Loss::squared;
  std::span<const double> weights;  // One for each row, or empty.
  // The rows are those that the forest was grown on, and each is predicted by the trees that did not draw it.
  bool out_of_bag = false;
};

// Weighted means over the rows.
struct Losses {
  double unshuffled = 0;
  Dense shuffled;       // A row for each group, and a column for each repeat.
  double variance = 0;  // Of the labels, for R².
};

Losses permutation_losses(const Forest& forest, const Matrix& x, std::span<const double> labels,
                          const PermutationOptions& options, const Job& job);

}  // namespace tamis
