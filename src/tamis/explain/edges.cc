#include "tamis/explain/edges.h"

#include <cmath>
#include <numbers>

namespace tamis {
namespace {

// Points and weights on (0, 1), by Newton's method on Legendre's polynomial.
struct Quadrature {
  std::vector<double> points, complements, weights;

  explicit Quadrature(std::size_t count) {
    const auto n = static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) {
      double x = std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
      double slope = 1;
      for (int step = 0; step < 6; ++step) {
        double value = x;
        double lower = 1;
        for (std::size_t degree = 2; degree <= count; ++degree) {
          const auto k = static_cast<double>(degree);
          lower = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * lower) / k);
        }
        slope = n * (x * value - lower) / (x * x - 1);
        x -= value / slope;
      }
      points.push_back((1 - x) / 2);
      complements.push_back((1 + x) / 2);
      weights.push_back(1 / ((1 - x) * (1 + x) * slope * slope));
    }
  }
};

std::uint64_t right_levels_of(const LevelSets& sets) {
  const std::vector<std::uint32_t>& listed = sets.others_go_right ? sets.left : sets.right;
  if (!listed.empty() && listed.back() >= 63) return 0;
  std::uint64_t bits = 0;
  for (const std::uint32_t level : listed) bits |= std::uint64_t{1} << level;
  return sets.others_go_right ? ~bits : bits;
}

}  // namespace

std::pair<std::vector<Edge>, std::size_t> edges_of(const Tree& tree, std::size_t features) {
  std::vector<Edge> edges;
  edges.reserve(tree.nodes.size());
  std::vector<std::uint32_t> last_depth(features);
  std::vector<Edge> path;
  std::vector<Edge> stack;
  std::size_t distinct = 0;
  std::size_t most = 0;
  const auto open = [&](std::uint32_t node, std::uint32_t depth) {
    const Node& at = tree.nodes[node];
    const std::uint32_t left = at.left;
    if (left == node) return;
    for (const std::uint32_t child : {left + 1, left})
      stack.push_back({node, child, depth + 1, 0, tree.cover_ratio(node, child),
                       at.splits_levels != 0 ? 0 : std::min(at.threshold, std::numeric_limits<double>::max()),
                       at.splits_levels != 0 ? right_levels_of(tree.sets_of(at)) : 0, at.feature, at.gaps_go_right != 0,
                       at.splits_levels != 0, child == left, tree.is_leaf(child)});
  };
  for (open(0, 0); !stack.empty();) {
    Edge edge = stack.back();
    stack.pop_back();
    for (; path.size() >= edge.depth; path.pop_back()) {
      last_depth[path.back().feature] = path.back().earlier;
      distinct -= path.back().earlier == 0 ? 1 : 0;
    }
    edge.earlier = std::exchange(last_depth[edge.feature], edge.depth);
    distinct += edge.earlier == 0 ? 1 : 0;
    most = std::max(most, distinct);
    path.push_back(edge);
    edges.push_back(edge);
    open(edge.child, edge.depth);
  }
  return {std::move(edges), most};
}

EdgeTable edge_table(const Tree& tree, std::size_t features, bool for_interactions) {
  auto [edges, distinct] = edges_of(tree, features);
  EdgeTable table{.edges = std::move(edges), .points = (distinct + 1) / 2};
  const std::size_t points = table.points;
  const Quadrature rule(points);
  for (const Edge& edge : table.edges) table.depth = std::max<std::size_t>(table.depth, edge.depth);
  for (const double complement : rule.complements) table.failed.push_back(-1 / complement);
  table.terms = Buffer<EdgeTerms>(table.edges.size() * points);
  table.met.resize(for_interactions ? table.terms.size() : 0);
  // z, and 1/F where o is 1, after the edge at each depth of the current path.
  std::vector<double> covers(table.depth + 1, 1);
  std::vector<double> inverses((table.depth + 1) * points, 1);
  for (std::size_t index = 0; index < table.edges.size(); ++index) {
    const Edge& edge = table.edges[index];
    const double before = covers[edge.earlier];
    const double z = covers[edge.depth] = before * edge.ratio;
    for (std::size_t q = 0; q < points; ++q) {
      const double inverse_before = inverses[edge.earlier * points + q];
      const double factor = rule.points[q] + rule.complements[q] * z;
      const double inverse = inverses[edge.depth * points + q] = 1 / factor;
      EdgeTerms& terms = table.terms.writable()[index * points + q] = {
          factor * inverse_before, rule.complements[q] * z * inverse_before,
          rule.weights[q] * (before - z) * inverse * inverse_before,
          rule.weights[q] * table.failed[q] * inverse_before};
      terms.stay_step *= edge.is_leaf ? terms.stay_factor : 1;
      terms.fall_step *= edge.is_leaf ? terms.fall_factor : 1;
      if (for_interactions) table.met[index * points + q] = (1 - z) * inverse;
    }
  }
  return table;
}

}  // namespace tamis
