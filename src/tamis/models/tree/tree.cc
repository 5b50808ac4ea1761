#include "tamis/models/tree/tree.h"

namespace tamis {

std::vector<Branch> branches_of(const Tree& tree, std::uint32_t node) {
  std::vector<Branch> branches;
  for (std::vector<Branch> stack = {{node, node}}; !tree.is_leaf(node) && !stack.empty();) {
    const Branch branch = stack.back();
    stack.pop_back();
    const Node& at = tree.nodes[branch.node];
    if (branch.node != node && at.continues == 0) {
      branches.push_back(branch);
    } else {
      stack.push_back({at.left + 1U, branch.node});
      stack.push_back({at.left, branch.node});
    }
  }
  return branches;
}

std::size_t depth_of(const Tree& tree) {
  std::vector<std::size_t> depths(tree.nodes.size());
  for (std::size_t node = 0; node < depths.size(); ++node) {
    const Node& at = tree.nodes[node];
    if (!tree.is_leaf(node)) depths[at.left] = depths[at.left + 1] = depths[node] + (at.continues != 0 ? 0 : 1);
  }
  return std::ranges::max(depths);
}

std::vector<std::uint32_t> preorder(const Tree& tree) {
  std::vector<std::uint32_t> order;
  for (std::vector<std::uint32_t> waiting = {0}; !waiting.empty();) {
    const std::uint32_t node = order.emplace_back(waiting.back());
    waiting.pop_back();
    if (!tree.is_leaf(node)) waiting.insert(waiting.end(), {tree.nodes[node].left + 1U, tree.nodes[node].left});
  }
  return order;
}

std::vector<std::uint32_t> preorder_numbers(const Tree& tree) {
  std::vector<std::uint32_t> numbers(tree.nodes.size());
  for (std::uint32_t number = 0; const std::uint32_t node : preorder(tree)) numbers[node] = number++;
  return numbers;
}

}  // namespace tamis
