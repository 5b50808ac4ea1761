#include "tamis/explain/covers.h"

namespace tamis {

Forest with_covers_of(Forest forest, const Matrix& rows, const Job& job) {
  check_rows(forest, rows, false);
  job.for_each(forest.trees.size(), [&](std::size_t index) {
    Tree& tree = forest.trees[index];
    std::vector<double> counts(tree.nodes.size());
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (std::size_t at = 0; !tree.is_leaf(at); ++counts[at])
        at = tree.next(tree.nodes[at], forest.value(rows, row, tree.nodes[at].feature));
    }
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      const std::size_t left = tree.nodes[node].left;
      if (tree.is_leaf(node) || counts[left] + counts[left + 1] == 0) continue;
      tree.weights[left] = counts[left];
      tree.weights[left + 1] = counts[left + 1];
    }
  });
  return forest;
}

}  // namespace tamis
