#pragma once

#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

// Gini importance, or mean decrease in impurity, as scikit-learn defines it: for each feature, the sum over the nodes
// that split on it of the node's share of rows times its fall in impurity, normalised in each tree and again over the
// forest. It favours features with many values. All zeros if no tree has a split.
std::vector<double> gini_importance(const Forest& forest);

// The same sum, not normalised, with each split judged on the rows that its tree did not draw (after Li et al., 2019):
// the mean of (child's value − parent's) · (label − parent's value). On the drawn rows that is the fall in variance or
// in Gini's index. On the others, a split that only fitted noise gets about 0, however many values its feature has.
std::vector<double> out_of_bag_gini_importance(const Forest& forest, const Matrix& x, const Labels& labels,
                                               const Job& job);

}  // namespace tamis
