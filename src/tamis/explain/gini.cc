#include "tamis/explain/gini.h"

#include <algorithm>
#include <numeric>

namespace tamis {

std::vector<double> gini_importance(const Forest& forest) {
  std::vector<double> importance(forest.features);
  for (const Tree& tree : forest.trees) {
    const auto weighted = [&](std::size_t node) { return tree.weights[node] * tree.impurities[node]; };
    const auto fall = [&](std::size_t node) {
      const std::size_t left = tree.nodes[node].left;
      return tree.is_leaf(node) ? 0 : std::max(0.0, weighted(node) - weighted(left) - weighted(left + 1));
    };
    double total = 0;
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) total += fall(node);
    for (std::size_t node = 0; total > 0 && node < tree.nodes.size(); ++node) {
      importance[tree.nodes[node].feature] += fall(node) / total;
    }
  }
  const double total = std::accumulate(importance.begin(), importance.end(), 0.0);
  for (double& share : importance) share = total > 0 ? share / total : 0;
  return importance;
}

}  // namespace tamis
