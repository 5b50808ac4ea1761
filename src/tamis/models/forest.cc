#include "tamis/models/forest.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/models/tree/sparse_grower.h"

namespace tamis {
namespace {

// The rows that count, after checking everything that is given row by row.
std::vector<std::uint32_t> usable_rows(std::size_t rows, const Labels& labels, std::span<const double> weights) {
  if (labels.values.size() != rows) fail("there are {} rows but {} labels", rows, labels.values.size());
  if (!weights.empty() && weights.size() != rows) fail("there are {} rows but {} weights", rows, weights.size());
  std::vector<std::uint32_t> usable;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const double label = labels.values[row];
    if (!std::isfinite(label)) fail("the target is {} at row {}", std::isnan(label) ? "a gap" : "infinite", row + 1);
    if (labels.classes > 0 && (label < 0 || label >= static_cast<double>(labels.classes))) {
      fail("the class at row {} is out of range", row + 1);
    }
    const double weight = weights.empty() ? 1 : weights[row];
    if (!std::isfinite(weight) || weight < 0) fail("the weight at row {} is negative or not finite", row + 1);
    if (weight > 0) usable.push_back(row);
  }
  if (usable.empty()) fail("a forest needs a row whose weight is above zero");
  return usable;
}

template <class Table>
Forest grow_forest(const Table& table, std::size_t rows, std::size_t width, const Labels& labels,
                   const ForestOptions& options, const Job& job) {
  if (options.trees == 0 || options.tree.min_samples_leaf == 0)
    misuse("n_estimators and min_samples_leaf must be at least 1");
  if (width == 0) fail("a forest needs at least one column");
  const std::vector<std::uint32_t> usable = usable_rows(rows, labels, options.weights);
  Forest forest{width, labels.classes, std::vector<Tree>(options.trees),
                std::vector<double>(std::max<std::size_t>(1, labels.classes)), static_cast<double>(options.trees)};
  forest.bagged_rows = options.bootstrap ? rows : 0;
  if (options.shows_progress) job.begin("Growing trees", options.trees);
  job.for_each(options.trees, [&](std::size_t index) {
    Random random(mix(options.seed, options.first_tree + index));
    std::vector<double> weights(rows);
    const std::size_t draws = options.bootstrap && options.draws > 0 ? options.draws : usable.size();
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const std::uint32_t row = usable[options.bootstrap ? random.below(usable.size()) : draw];
      weights[row] += options.weights.empty() ? 1 : options.weights[row];
    }
    Tree& tree = forest.trees[index] = grow_tree(table, labels, weights, options.tree, random, job);
    tree.drawn.resize((forest.bagged_rows + 7) / 8);
    for (std::size_t row = 0; row < forest.bagged_rows; ++row)
      tree.drawn[row / 8] |= static_cast<std::uint8_t>((weights[row] > 0 ? 1U : 0U) << row % 8);
    if (options.shows_progress) job.advance();
  });
  return forest;
}

}  // namespace

Forest train_forest(const RankedTable& table, const Labels& labels, const ForestOptions& options, const Job& job) {
  return grow_forest(table, table.rows, table.columns.size(), labels, options, job);
}

Forest train_forest(const Matrix& matrix, const Labels& labels, const ForestOptions& options, const Job& job) {
  return train_forest(RankedTable(rank_columns(matrix, job, options.categories), job, options.tree.max_features),
                      labels, options, job);
}

Forest train_forest(const SparseLines& columns, const Labels& labels, const ForestOptions& options, const Job& job) {
  if (!options.categories.empty()) fail("categories need a dense table");
  return grow_forest(SortedEntries(columns, job), columns.length, columns.count(), labels, options, job);
}

}  // namespace tamis
