// Random forests (Breiman, 2001) with exact splits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/tree.h"
#include "tamis/table/matrix.h"

namespace tamis {

struct ForestOptions {
  TreeOptions tree;
  std::size_t trees = 100;
  bool bootstrap = true;
  std::size_t draws = 0;  // Rows drawn for each tree; 0 for as many as there are.
  std::uint64_t seed = 0;
  std::span<const double> weights;  // One for each row, or empty. A row of weight 0 is as good as absent.
};

struct Forest {
  std::size_t features = 0;
  std::size_t classes = 0;
  std::vector<Tree> trees;

  void serialise(Archive& archive) { archive(features, classes, trees); }
};

Forest train_forest(const RankedTable& table, const Labels& labels, const ForestOptions& options, const Job& job);
Forest train_forest(const Matrix& matrix, const Labels& labels, const ForestOptions& options, const Job& job);

// The trees' mean for each row: one column of numbers, or a column of probabilities for each class.
Dense predict(const Forest& forest, const Matrix& matrix, const Job& job);

}  // namespace tamis
