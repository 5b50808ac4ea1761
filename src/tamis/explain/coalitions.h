// The weights of coalitions in interventional Shapley values.
#pragma once

#include <span>
#include <vector>

#include "tamis/explain/edges.h"
#include "tamis/models/forest.h"

namespace tamis {

// Of a forest, after checking the rows and the size of the result.
struct Coalitions {
  static constexpr std::size_t kMostFeatures = 1024;  // On one path.

  Coalitions(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out, const Job& job);

  std::vector<std::vector<Edge>> edges;  // Of each tree.
  std::size_t most = 0;                  // Different features on one path.
  Dense weights;                         // At (a, n), (a − 1)!·n!/(a + n)! for a from 1, and 0 for a = 0.
};

}  // namespace tamis
