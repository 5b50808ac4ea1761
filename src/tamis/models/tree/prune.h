// Cuts a grown tree back. A split into one branch for each level stays or goes as a whole.
#pragma once

#include <vector>

#include "tamis/models/tree/grow.h"

namespace tamis {

// To the options' `min_impurity_decrease`, then to `max_leaf_nodes`, best first, and then by `ccp_alpha`.
Tree pruned(Tree tree, const TreeOptions& options);

// Minimal cost-complexity pruning (Breiman et al., 1984): each penalty at which a branch goes, from 0, and the weighted
// impurity of the leaves after it.
struct PruningPath {
  std::vector<double> alphas;
  std::vector<double> impurities;
};

PruningPath pruning_path(const Tree& tree);

}  // namespace tamis
