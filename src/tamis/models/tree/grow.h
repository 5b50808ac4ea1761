#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "tamis/base/job.h"
#include "tamis/base/random.h"
#include "tamis/models/labels.h"
#include "tamis/models/tree/ranks.h"
#include "tamis/models/tree/tree.h"

namespace tamis {

// For classes. Numbers are always split by squared error.
enum class Criterion : std::uint8_t {
  gini,
  entropy,
  // As in C4.5: each feature offers its split of most gain. Of those with at least the mean gain, the best ratio wins.
  gain_ratio,
};

inline constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

// They mean what scikit-learn's do. The limits on rows count distinct rows, whatever their weights.
struct TreeOptions {
  Criterion criterion = Criterion::gini;
  std::size_t max_depth = kNoLimit;
  std::size_t min_samples_split = 2;
  std::size_t min_samples_leaf = 1;
  double min_weight_fraction_leaf = 0;
  // Features drawn at each node; 0 for all. More are drawn if none of them can split it.
  std::size_t max_features = 0;
  bool multiway = false;  // A category splits into one branch for each level.
  std::size_t max_leaf_nodes = kNoLimit;
  double min_impurity_decrease = 0;
  double ccp_alpha = 0;
  // A tree by itself grows its branches side by side and, if it sees every feature, gives a tie to the first.
  bool is_alone = false;
};

// Grows a tree on the rows whose weight is positive. Every threshold of every drawn feature is considered.
//
// A feature with gaps is judged on its known rows, with the gain multiplied by their share, and its gaps then go to the
// side that suits them best; it may also split the known rows from the gaps. Where a node saw no gap, gaps follow most
// of the weight, as do levels that it did not see.
Tree grow_tree(const RankedTable& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job);

}  // namespace tamis
