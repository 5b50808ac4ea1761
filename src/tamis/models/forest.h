// Random forests (Breiman, 2001) with exact splits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/tree/grow.h"
#include "tamis/table/matrix.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

struct ForestOptions {
  TreeOptions tree;
  std::size_t trees = 100;
  bool bootstrap = true;
  std::size_t draws = 0;  // Rows drawn for each tree; 0 for as many as there are.
  std::uint64_t seed = 0;
  std::vector<std::size_t> categories;  // Columns that hold the codes of levels.
  std::span<const double> weights;      // One for each row, or empty. A row of weight 0 is as good as absent.
  std::size_t first_tree = 0;           // Its number, where the trees are to join others.
  bool shows_progress = false;
};

// Trees whose values are summed: a random forest, one tree, or a boosted model of another library.
struct Forest {
  std::size_t features = 0;
  std::size_t classes = 0;  // If the outputs are their shares.
  std::vector<Tree> trees;
  std::vector<double> base;  // An output is its base plus the trees' sum over the divisor.
  double divisor = 1;
  std::vector<std::uint8_t> zero_is_gap;  // For each feature, or empty. LightGBM can be told so.
  std::size_t bagged_rows = 0;            // The training rows, if each tree drew some of them.

  std::size_t outputs() const { return base.size(); }

  // A cell as the trees take it.
  double value(const Matrix& x, std::size_t row, std::size_t feature) const {
    const double cell = x(row, feature);
    return !zero_is_gap.empty() && zero_is_gap[feature] != 0 && std::abs(cell) <= 1e-35F ? kGap : cell;
  }

  void serialise(Archive& archive) { archive(features, classes, trees, base, divisor, zero_is_gap, bagged_rows); }
};

// Fails unless `x` has the forest's columns and, for use out of bag, as many rows as it was grown on.
void check_rows(const Forest& forest, const Matrix& x, bool out_of_bag);

Forest train_forest(const RankedTable& table, const Labels& labels, const ForestOptions& options, const Job& job);
Forest train_forest(const Matrix& matrix, const Labels& labels, const ForestOptions& options, const Job& job);
Forest train_forest(const SparseLines& columns, const Labels& labels, const ForestOptions& options, const Job& job);

// A column for each output.
Dense predict(const Forest& forest, const Matrix& matrix, const Job& job);

// The same for the training rows, each by the trees that did not draw it. A row that all drew gets gaps.
Dense predict_out_of_bag(const Forest& forest, const Matrix& matrix, const Job& job);

// The same two for sparse rows.
Dense predict_sparse(const Forest& forest, const SparseLines& rows, bool out_of_bag, const Job& job);

// The leaf of each row in each tree, by its place in `preorder`. The trees of a row lie together.
Integers find_leaves(const Forest& forest, const Matrix& matrix, const Job& job);
Integers find_leaves(const Forest& forest, const SparseLines& rows, const Job& job);

// For each row of such leaves, the nodes on the way to them. Each tree's are numbered after those of the trees before.
// It has no values.
SparseLines paths_to(const Forest& forest, std::span<const std::int64_t> leaves, const Job& job);

}  // namespace tamis
