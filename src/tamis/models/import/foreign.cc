#include "tamis/models/import/foreign.h"

#include <bit>
#include <cmath>

#include "tamis/base/error.h"

namespace tamis {
namespace {

// The next finite value up or down, as std::nextafter gives it, but without a call.
template <class Bits, class Real>
Real next_to(Real value, bool is_up) {
  if (value == 0) return (is_up ? 1 : -1) * std::numeric_limits<Real>::denorm_min();
  return std::bit_cast<Real>(std::bit_cast<Bits>(value) + ((value > 0) == is_up ? 1 : -1));
}

// The greatest double that goes left.
double threshold_for(double threshold, Comparison comparison) {
  if (comparison == Comparison::at_most || std::abs(threshold) >= std::numeric_limits<float>::max()) return threshold;
  auto last = static_cast<float>(threshold);
  if (comparison == Comparison::float_below || last > threshold) last = next_to<std::int32_t>(last, false);
  const double middle = (double{last} + next_to<std::int32_t>(last, true)) / 2;
  return static_cast<float>(middle) == last ? middle : next_to<std::int64_t>(middle, false);
}

Tree converted(const ForeignTree& foreign, const Forest& forest, std::size_t number) {
  const auto require = [&](bool holds) {
    if (!holds) fail("tree {} is damaged", number);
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
  return tree;
}

}  // namespace

void adopt(const ForeignTree& foreign, Forest& forest) {
  forest.trees.push_back(converted(foreign, forest, forest.trees.size() + 1));
}

void adopt(std::span<const ForeignTree> trees, Forest& forest, const Job& job) {
  const std::size_t first = forest.trees.size();
  forest.trees.resize(first + trees.size());
  job.for_each(trees.size(),
               [&](std::size_t i) { forest.trees[first + i] = converted(trees[i], forest, first + i + 1); });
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
