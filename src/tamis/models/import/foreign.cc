#include "tamis/models/import/foreign.h"

#include <cmath>

#include "tamis/base/error.h"

namespace tamis {
namespace {

// The greatest double that goes left.
double threshold_for(double threshold, Comparison comparison) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (comparison == Comparison::at_most || std::abs(threshold) >= std::numeric_limits<float>::max()) return threshold;
  auto last = static_cast<float>(threshold);
  if (comparison == Comparison::float_below || last > threshold) last = std::nextafter(last, -kInfinity);
  const double middle = (double{last} + std::nextafter(last, kInfinity)) / 2;
  return static_cast<float>(middle) == last ? middle : std::nextafter(middle, -std::numeric_limits<double>::infinity());
}

}  // namespace

void adopt(const ForeignTree& foreign, Forest& forest) {
  const auto require = [&](bool holds) {
    if (!holds) fail("tree {} is damaged", forest.trees.size() + 1);
  };
  const std::size_t count = foreign.left.size();
  require(count > 0 && !foreign.values.empty() && foreign.values.size() % count == 0);
  for (const std::size_t size : {foreign.right.size(), foreign.features.size(), foreign.thresholds.size(),
                                 foreign.gaps_go_left.size(), foreign.covers.size()})
    require(size == count);
  const std::size_t width = foreign.values.size() / count;
  require(foreign.first_output < forest.outputs() && foreign.first_output + width <= forest.outputs());
  Tree tree{.first_output = foreign.first_output};
  std::vector<std::size_t> order = {0};
  order.reserve(count), tree.nodes.reserve(count), tree.weights.reserve(count), tree.values.reserve(count * width);
  for (std::uint32_t at = 0; at < order.size(); ++at) {
    const std::size_t old = order[at];
    require(old < count && order.size() <= count && foreign.covers[old] >= 0);
    Node& node = tree.nodes.emplace_back(Node{.left = at});
    tree.weights.push_back(foreign.covers[old]);
    for (std::size_t k = 0; k < width; ++k) tree.values.push_back(foreign.values[old * width + k]);
    if (foreign.left[old] < 0) continue;
    require(static_cast<std::size_t>(foreign.features[old]) < forest.features);
    node = {.feature = static_cast<std::uint32_t>(foreign.features[old]),
            .left = static_cast<std::uint32_t>(order.size()),
            .gaps_go_right = foreign.gaps_go_left[old] != 0 ? 0U : 1U};
    order.insert(order.end(),
                 {static_cast<std::size_t>(foreign.left[old]), static_cast<std::size_t>(foreign.right[old])});
    if (const auto sets = foreign.level_sets.find(old); sets != foreign.level_sets.end()) {
      node.splits_levels = 1;
      node.threshold = static_cast<double>(tree.level_sets.size());
      LevelSets& own = tree.level_sets.emplace_back(sets->second);
      std::ranges::sort(own.left);
      std::ranges::sort(own.right);
    } else {
      require(!std::isnan(foreign.thresholds[old]));
      node.threshold = threshold_for(foreign.thresholds[old], foreign.comparison);
    }
  }
  forest.trees.push_back(std::move(tree));
}

void mark_split_features(ForeignModel& model) {
  std::vector<ForeignFeature>& features = model.categories.features;
  for (const Tree& tree : model.forest.trees) {
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      const std::size_t feature = tree.nodes[node].feature;
      if (!tree.is_leaf(node) && feature < features.size()) features[feature].is_split = true;
    }
  }
}

}  // namespace tamis
