#include "tamis/models/tree/grow.h"

#include <algorithm>

#include "tamis/models/tree/grower.h"
#include "tamis/models/tree/prune.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

// Copies the rows that count to the workspace. Labels and weights are brought near 1 by powers of two.
void take_rows(const Labels& labels, std::span<const double> weights, TreeWorkspace& workspace, Tree& tree) {
  SplitLimits& limits = workspace.limits = {.min_leaf = workspace.options.min_samples_leaf};
  for (const double weight : weights) limits.rows += weight > 0 ? 1 : 0;
  const std::size_t room = limits.rows + kSlack;
  for (TreeWorkspace::Side& side : workspace.sides)
    side = {Buffer<std::uint32_t>(room), Buffer<double>(room), Buffer<double>(room)};
  const RowSlots root = workspace.sides[0].at(0);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    root.rows[kept] = static_cast<std::uint32_t>(row);
    root.labels[kept] = labels.values[row];
    root.weights[kept] = weights[row];
    kept += weights[row] > 0 ? 1 : 0;
  }
  if (labels.classes == 0) {
    const Extent extent = extent_of(labels.values);
    tree.label_scale = unit_scale(std::max(-extent.min, extent.max));
  }
  const Extent extent = extent_of({root.weights, kept});
  limits.whole_weights = extent.max <= 1024 && std::all_of(root.weights, root.weights + kept, [](double weight) {
                           return weight == static_cast<double>(static_cast<int>(weight));
                         });
  const double weight_scale = limits.whole_weights ? 1 : unit_scale(extent.max);
  limits.least_weight = extent.min * weight_scale;
  double total = 0;
  for (std::size_t i = 0; i < kept; ++i) {
    root.labels[i] *= tree.label_scale;
    total += root.weights[i] *= weight_scale;
  }
  limits.min_leaf_weight = workspace.options.min_weight_fraction_leaf * total;
  tree.total_weight = total / weight_scale;
}

// Puts a part's root in the place of the node `at`, and its other nodes at the end. Returns what was added to their
// numbers.
std::uint32_t graft(Tree& tree, std::uint32_t at, Tree part) {
  const auto offset = static_cast<std::uint32_t>(tree.nodes.size() - 1);
  for (Node& node : part.nodes) {
    if (node.splits_levels != 0) node.threshold += static_cast<double>(tree.level_sets.size());
    node.left = node.left == 0 ? at : node.left + offset;
  }
  const auto place = [&](auto& whole, const auto& own, std::size_t width) {
    const auto rest = own.begin() + static_cast<std::ptrdiff_t>(width);
    std::copy(own.begin(), rest, &whole[at * width]);
    whole.insert(whole.end(), rest, own.end());
  };
  place(tree.values, part.values, part.width());
  place(tree.nodes, part.nodes, 1);
  place(tree.weights, part.weights, 1);
  place(tree.rows, part.rows, 1);
  place(tree.impurities, part.impurities, 1);
  std::ranges::move(part.level_sets, std::back_inserter(tree.level_sets));
  return offset;
}

void finish(Tree& tree, const TreeWorkspace& workspace, std::span<const std::uint32_t> gapless) {
  for (const std::uint32_t index : gapless) {
    Node& node = tree.nodes[index];
    node.gaps_go_right = tree.weights[node.left + 1] >= tree.weights[node.left] ? 1 : 0;
  }
  const double total = tree.weights[0];
  for (double& weight : tree.weights) weight /= total;
  for (double& value : tree.values) value /= tree.label_scale;
  for (std::size_t node = 0; workspace.classes == 2 && workspace.is_by_variance() && node < tree.nodes.size(); ++node) {
    tree.values[2 * node + 1] = tree.values[2 * node];
    tree.values[2 * node] = 1 - tree.values[2 * node];
    tree.impurities[node] *= 2;
  }
}

}  // namespace

Tree grow_tree(const RankedTable& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job) {
  TreeWorkspace workspace{.table = &table, .options = options, .classes = labels.classes};
  Tree tree{.nodes = {{}},
            .values = std::vector<double>(std::max<std::size_t>(1, labels.classes)),
            .weights = {0},
            .rows = {0},
            .impurities = {0}};
  take_rows(labels, weights, workspace, tree);
  std::vector<PendingNode> pending_nodes(1, {.count = workspace.limits.rows});
  for (const RankedColumn& column : table.columns)
    pending_nodes[0].ranges.push_back(
        {0, static_cast<std::uint32_t>(std::max<std::size_t>(1, column.values.size()) - 1)});
  // Level by level: a large node is split once, and a small one grown whole. Few levels keep a lopsided tree cheap.
  std::vector<std::uint32_t> gapless;
  for (int level = 0; !pending_nodes.empty(); ++level) {
    const std::uint64_t seed = random.next();
    std::vector<Subtree> parts(pending_nodes.size());
    job.for_each(pending_nodes.size(), [&](std::size_t i) {
      const bool splits_once = options.is_alone && level < 12 &&
                               pending_nodes[i].count > std::max<std::size_t>(2000, workspace.limits.rows / 12);
      parts[i] = grow_subtree(workspace, pending_nodes[i], splits_once, mix(seed, i), job);
    });
    const std::vector<PendingNode> grown = std::exchange(pending_nodes, {});
    for (std::size_t i = 0; i < grown.size(); ++i) {
      const std::uint32_t offset = graft(tree, grown[i].node, std::move(parts[i].tree));
      for (const std::uint32_t node : parts[i].gapless) gapless.push_back(node == 0 ? grown[i].node : node + offset);
      for (PendingNode& pending : parts[i].pending_nodes) pending_nodes.emplace_back(std::move(pending)).node += offset;
    }
  }
  finish(tree, workspace, gapless);
  return pruned(std::move(tree), options);
}

}  // namespace tamis
