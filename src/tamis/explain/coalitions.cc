#include "tamis/explain/coalitions.h"

#include <algorithm>

#include "tamis/base/error.h"

namespace tamis {
namespace {

Dense shapley_weights(std::size_t most) {
  Dense weights(most + 1, most + 1);
  for (std::size_t a = 1; a <= most; ++a) {
    weights(a, 0) = 1 / static_cast<double>(a);
    for (std::size_t n = 1; n <= most; ++n)
      weights(a, n) = weights(a, n - 1) * static_cast<double>(n) / static_cast<double>(a + n);
  }
  return weights;
}

}  // namespace

Coalitions::Coalitions(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out,
                       const Job& job)
    : edges(forest.trees.size()) {
  check_rows(forest, x, false);
  check_rows(forest, background, false);
  if (background.rows == 0) fail("the background has no rows");
  if (out.size() != x.rows * x.width() * forest.outputs()) misuse("the buffer for SHAP values has the wrong size");
  std::ranges::fill(out, 0);
  std::vector<std::size_t> longest(edges.size() + 1);
  job.for_each(edges.size(),
               [&](std::size_t i) { std::tie(edges[i], longest[i]) = edges_of(forest.trees[i], forest.features); });
  most = std::ranges::max(longest);
  if (most > kMostFeatures)
    fail("a path has {} different features, and interventional values take at most {}", most, kMostFeatures);
  weights = shapley_weights(most);
}

}  // namespace tamis
