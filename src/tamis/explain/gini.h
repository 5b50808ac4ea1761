#pragma once

#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

// Gini importance, or mean decrease in impurity, as scikit-learn defines it: for each feature, the sum over the nodes
// that split on it of the node's share of rows times its fall in impurity, normalised in each tree and again over the
// forest. It favours features with many values. All zeros if no tree has a split.
std::vector<double> gini_importance(const Forest& forest);

}  // namespace tamis
