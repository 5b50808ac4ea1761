// A tree as path-dependent SHAP sees it.
//
// For a leaf of value v and a feature on its path, let z be the product of that feature's cover ratios, and o be 1 if
// the row meets all its conditions. Then φᵢ = Σ v ∫₀¹ gᵢ Π F dt over the leaves, where F = (1 − t)·z + t·o and g = (o −
// z)/F. With d different features on a path, ⌈d/2⌉ Gauss–Legendre points make that exact. What an edge does to F and g
// at each point depends on the row only through o, so it is tabled here. No term cancels, so depth costs no digits.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/base/buffer.h"
#include "tamis/models/tree/tree.h"

namespace tamis {

struct Edge {
  std::uint32_t parent = 0;
  std::uint32_t child = 0;
  std::uint32_t depth = 0;    // Of the child.
  std::uint32_t earlier = 0;  // The depth of the last edge above it on the same feature, or 0.
  double ratio = 0;           // The child's share of the cover, which multiplies F where o is 0 already.
  // Copied from the nodes, so that a walk reads its edges in order and nothing else.
  double threshold = 0;
  std::uint64_t right_levels = 0;  // A bit for each level below 63, and then for all others; 0 if that cannot say it.
  std::uint32_t feature = 0;
  std::uint32_t distinct = 0;  // The different features down to the child.
  bool gaps_go_right = false, splits_levels = false, is_left = false, is_leaf = false;
  bool is_first = false;       // Of its parent's edges in the table.
  bool has_leaf_next = false;  // It and the next edge lead to two leaves of one parent.
};

// At one point, for a row whose o stays 1, and for one whose o falls to 0 here.
struct EdgeTerms {
  double stay_factor, fall_factor;  // Of F.
  double stay_step, fall_step;      // Of g, times the point's weight and, at a leaf, the factor.
};

// The paths to some of a tree's leaves.
struct EdgeTable {
  std::vector<Edge> edges;  // Depth first.
  std::size_t depth = 0;
  std::size_t points = 0;
  Buffer<EdgeTerms> terms;  // For each edge and point.
  // For interactions: g after each edge where o is 1, at each point; and g where it is 0.
  std::vector<double> met, failed;
};

// The edges alone, and the most different features on any path.
std::pair<std::vector<Edge>, std::size_t> edges_of(const Tree& tree, std::size_t features);

// Each leaf is in one of them. The few with long paths get their own, so that the rest need fewer points.
using EdgeTables = std::vector<EdgeTable>;
EdgeTables edge_tables(const Tree& tree, std::size_t features, bool for_interactions);

}  // namespace tamis
