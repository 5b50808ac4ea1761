#include "tamis/explain/edges.h"

#include <cmath>
#include <numbers>
#include <span>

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

// The points that the leaves below an edge need.
struct PointRange {
  std::uint32_t least = std::numeric_limits<std::uint32_t>::max(), most = 0;
};

std::vector<PointRange> point_ranges(std::span<const Edge> edges) {
  std::vector<PointRange> ranges(edges.size());
  std::vector<PointRange> below(std::ranges::max(edges, {}, &Edge::depth).depth + 1);  // The node at each depth.
  for (std::size_t i = edges.size(); i-- > 0;) {
    const std::uint32_t own = (edges[i].distinct + 1) / 2;
    ranges[i] = edges[i].is_leaf ? PointRange{own, own} : std::exchange(below[edges[i].depth], {});
    PointRange& parent = below[edges[i].depth - 1];
    parent = {std::min(parent.least, ranges[i].least), std::max(parent.most, ranges[i].most)};
  }
  return ranges;
}

// Leaves that need more points than this go to another table, which repeats the edges above them.
std::size_t cheapest_limit(std::span<const PointRange> ranges) {
  constexpr std::size_t kEdgeCost = 2;  // In points.
  const std::size_t most = std::ranges::max(ranges, {}, &PointRange::most).most;
  std::vector<std::size_t> starting(most + 1);
  std::vector<std::size_t> ending(most + 1);
  for (const PointRange& range : ranges) ++starting[range.least], ++ending[range.most];
  std::pair best(ranges.size() * (most + kEdgeCost), most);
  for (std::size_t limit = 1, within = 0, beyond = ranges.size(); limit < most; ++limit) {
    within += starting[limit], beyond -= ending[limit];
    if (within > 0) best = std::min(best, {within * (limit + kEdgeCost) + beyond * (most + kEdgeCost), limit});
  }
  return best.second;
}

template <class Keeps>
std::vector<Edge> edges_where(std::span<const Edge> edges, const Keeps& keeps) {
  std::vector<Edge> kept;
  kept.reserve(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (!keeps(i)) continue;
    const bool is_first = kept.empty() || kept.back().child == edges[i].parent;
    kept.emplace_back(edges[i]).is_first = is_first;
  }
  return kept;
}

EdgeTable table_of(std::vector<Edge> edges, std::size_t points, bool for_interactions) {
  EdgeTable table{.edges = std::move(edges), .points = points};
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
                       at.splits_levels != 0 ? right_levels_of(tree.sets_of(at)) : 0, at.feature, 0,
                       at.gaps_go_right != 0, at.splits_levels != 0, child == left, tree.is_leaf(child), child == left,
                       child == left && tree.is_leaf(left) && tree.is_leaf(left + 1)});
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
    edge.distinct = static_cast<std::uint32_t>(distinct);
    most = std::max(most, distinct);
    path.push_back(edge);
    edges.push_back(edge);
    open(edge.child, edge.depth);
  }
  return {std::move(edges), most};
}

EdgeTables edge_tables(const Tree& tree, std::size_t features, bool for_interactions) {
  EdgeTables tables;
  for (std::vector<Edge> edges = edges_of(tree, features).first; !edges.empty();) {
    const std::vector<PointRange> ranges = point_ranges(edges);
    const std::size_t limit = cheapest_limit(ranges);
    tables.push_back(
        table_of(edges_where(edges, [&](std::size_t i) { return ranges[i].least <= limit; }), limit, for_interactions));
    edges = edges_where(edges, [&](std::size_t i) { return ranges[i].most > limit; });
  }
  return tables;
}

}  // namespace tamis
