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

std::vector<double> out_of_bag_gini_importance(const Forest& forest, const Matrix& x, const Labels& labels,
                                               const Job& job) {
  check_rows(forest, x, true);
  Dense by_tree(forest.features, forest.trees.size());
  job.for_each(forest.trees.size(), [&](std::size_t index) {
    const Tree& tree = forest.trees[index];
    const std::size_t width = tree.width();
    double rows = 0;
    for (std::size_t row = 0; row < x.rows; ++row) {
      if (!tree.is_out_of_bag(row)) continue;
      ++rows;
      for (std::size_t node = 0, child = 0; !tree.is_leaf(node); node = child) {
        const Node& at = tree.nodes[node];
        child = tree.next(at, x(row, at.feature));
        for (std::size_t k = 0; k < width; ++k) {
          const double truth = labels.classes == 0 ? labels.values[row] : labels.class_at(row) == k ? 1 : 0;
          by_tree(at.feature, index) += (tree.values[child * width + k] - tree.values[node * width + k]) *
                                        (truth - tree.values[node * width + k]);
        }
      }
    }
    for (double& sum : by_tree.column(index)) sum /= std::max(1.0, rows) * forest.divisor;
  });
  std::vector<double> importance(forest.features);
  for (std::size_t index = 0; index < forest.trees.size(); ++index)
    std::ranges::transform(importance, by_tree.column(index), importance.begin(), std::plus());
  return importance;
}

}  // namespace tamis
