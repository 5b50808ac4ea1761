// Gradient-boosted trees (Friedman, 2001), for squared error or log loss.
#pragma once

#include "tamis/models/model.h"

namespace tamis {

struct BoostingOptions {
  double rate = 0.1;
  std::size_t most_trees = 300;
  std::size_t most_leaves = 31;
  std::size_t least_rows = 20;   // In a leaf.
  std::size_t tree_rows = 8000;  // The most that one tree's splits are found on.
  bool refits = false;           // On all the rows, once a fifth of them has told how many trees pay.
};

// It takes gaps and categories. Beyond two classes, each tree is split along a random mix of them, and its leaves move
// them all (Iosipoi and Vakhrushev, 2022). On a wide table, each tree sees the columns that promise most.
std::unique_ptr<Model> train_boosted(const TrainingSet& set, const BoostingOptions& options, const Job& job);

}  // namespace tamis
