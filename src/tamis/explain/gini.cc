#include "tamis/explain/gini.h"

#include <algorithm>
#include <numeric>

namespace tamis {

std::vector<double> gini_importance(const Forest& forest) {
  std::vector<double> importance(forest.features);
  for (const Tree& tree : forest.trees) {
    double total = 0;
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) total += tree.gain(node);
    for (std::size_t node = 0; total > 0 && node < tree.nodes.size(); ++node) {
      importance[tree.nodes[node].feature] += tree.gain(node) / total;
    }
  }
  const double total = std::accumulate(importance.begin(), importance.end(), 0.0);
  for (double& share : importance) share = total > 0 ? share / total : 0;
  return importance;
}

}  // namespace tamis
