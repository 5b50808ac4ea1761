#include "tamis/models/tree/prune.h"

#include <queue>
#include <set>

namespace tamis {
namespace {

// In the target's own units.
double cost_of(const Tree& tree, std::size_t node) {
  return tree.weights[node] * tree.impurities[node] / tree.label_scale / tree.label_scale;
}

// The tree with only the nodes in `splits` split.
Tree cut_back(const Tree& tree, const std::vector<bool>& splits) {
  Tree result{.label_scale = tree.label_scale, .total_weight = tree.total_weight};
  std::vector<std::uint32_t> order = {0};
  for (std::uint32_t at = 0; at < order.size(); ++at) {
    const std::uint32_t old = order[at];
    Node node = tree.nodes[old];
    if (tree.is_leaf(old) || (!splits[old] && node.continues == 0)) {
      node = {.left = at};
    } else {
      order.insert(order.end(), {node.left, node.left + 1U});
      node.left = static_cast<std::uint32_t>(order.size() - 2);
    }
    if (node.splits_levels != 0) {
      result.level_sets.push_back(tree.sets_of(node));
      node.threshold = static_cast<double>(result.level_sets.size() - 1);
    }
    result.nodes.push_back(node);
    result.values.insert(result.values.end(), &tree.values[old * tree.width()],
                         tree.values.data() + (old + 1) * tree.width());
    result.weights.push_back(tree.weights[old]);
    if (!tree.rows.empty()) result.rows.push_back(tree.rows[old]);
    result.impurities.push_back(tree.impurities[old]);
  }
  return result;
}

std::vector<bool> best_first(const Tree& tree, std::size_t most_leaves, double least_gain) {
  std::vector<bool> splits(tree.nodes.size());
  std::priority_queue<std::pair<double, std::int64_t>> open;
  const auto offer = [&](std::uint32_t node) {
    double gain = tree.weights[node] * tree.impurities[node];
    for (const Branch branch : branches_of(tree, node))
      gain -= tree.weights[branch.node] * tree.impurities[branch.node];
    if (!tree.is_leaf(node) && std::max(0.0, gain) / tree.label_scale / tree.label_scale >= least_gain)
      open.emplace(gain, -std::int64_t{node});
  };
  offer(0);
  for (std::size_t leaves = 1; !open.empty();) {
    const auto node = static_cast<std::uint32_t>(-open.top().second);
    open.pop();
    const std::vector<Branch> branches = branches_of(tree, node);
    if (leaves + branches.size() - 1 > most_leaves) continue;
    leaves += branches.size() - 1;
    splits[node] = true;
    for (const Branch branch : branches) offer(branch.node);
  }
  return splits;
}

// Cuts the weakest link while its price for each leaf is at most `most_alpha`.
std::vector<bool> cut_weakest(const Tree& tree, double most_alpha, PruningPath& path) {
  const auto count = static_cast<std::uint32_t>(tree.nodes.size());
  std::vector<double> costs(count);  // Of the leaves below each node.
  std::vector<double> leaves(count, 1);
  std::vector<double> alphas(count);
  std::vector<std::uint32_t> parents(count);
  std::vector<bool> splits(count);
  std::set<std::pair<double, std::uint32_t>> links;
  const auto update = [&](std::uint32_t node) {
    const std::uint32_t left = tree.nodes[node].left;
    links.erase({alphas[node], node});
    costs[node] = splits[node] ? costs[left] + costs[left + 1] : cost_of(tree, node);
    leaves[node] = splits[node] ? leaves[left] + leaves[left + 1] : 1;
    if (!splits[node] || tree.nodes[node].continues != 0) return;
    alphas[node] = std::max(0.0, cost_of(tree, node) - costs[node]) / (leaves[node] - 1);
    links.emplace(alphas[node], node);
  };
  for (std::uint32_t node = count; node-- > 0; update(node)) {
    splits[node] = !tree.is_leaf(node);
    if (splits[node]) parents[tree.nodes[node].left] = parents[tree.nodes[node].left + 1] = node;
  }
  path = {{0}, {costs[0]}};
  while (!links.empty() && links.begin()->first <= most_alpha) {
    const auto [alpha, weakest] = *links.begin();
    for (std::vector<std::uint32_t> below = {weakest}; !below.empty();) {
      const std::uint32_t node = below.back();
      below.pop_back();
      if (splits[node]) below.insert(below.end(), {tree.nodes[node].left, tree.nodes[node].left + 1U});
      splits[node] = false;
      update(node);
    }
    for (std::uint32_t node = weakest; node != 0;) update(node = parents[node]);
    path.alphas.push_back(alpha);
    path.impurities.push_back(costs[0]);
  }
  return splits;
}

}  // namespace

Tree pruned(Tree tree, const TreeOptions& options) {
  if (options.max_leaf_nodes != kNoLimit || options.min_impurity_decrease > 0)
    tree = cut_back(tree, best_first(tree, options.max_leaf_nodes, options.min_impurity_decrease));
  if (PruningPath path; options.ccp_alpha > 0) tree = cut_back(tree, cut_weakest(tree, options.ccp_alpha, path));
  return tree;
}

PruningPath pruning_path(const Tree& tree) {
  PruningPath path;
  cut_weakest(tree, std::numeric_limits<double>::infinity(), path);
  return path;
}

}  // namespace tamis
