#include "tamis/models/forest.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"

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

// Rows walk down a tree in groups, so that each one's wait for memory overlaps the others'.
constexpr std::size_t kWalkers = 8;

std::array<std::uint32_t, kWalkers> find_leaves(const Node* nodes, const double* rows, std::size_t width) {
  std::array<std::uint32_t, kWalkers> at{};
  for (std::uint32_t moved = 1; moved != 0;) {
    moved = 0;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kWalkers; ++k) {
      const Node& node = nodes[at[k]];
      const std::uint32_t next = node.next(rows[k * width + node.feature]);
      moved |= next ^ at[k];
      at[k] = next;
    }
  }
  return at;
}

void predict_block(const Forest& forest, const Matrix& matrix, std::size_t first, std::size_t count, Dense& out,
                   const Job& job) {
  const std::size_t width = matrix.width();
  const std::size_t outputs = out.width();
  const std::size_t padded = (count + kWalkers - 1) / kWalkers * kWalkers;
  std::vector<double> rows(padded * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      rows[i * width + j] = matrix(first + i, j);
      if (std::isinf(rows[i * width + j])) fail("column {} is infinite at row {}", j + 1, first + i + 1);
    }
  }
  // A power of two keeps the sums from overflowing and changes none of their digits.
  const double scale = 1 / static_cast<double>(std::bit_ceil(forest.trees.size()));
  std::vector<double> sums(padded * outputs);
  for (const Tree& tree : forest.trees) {
    job.check();
    for (std::size_t i = 0; i < padded; i += kWalkers) {
      const auto leaves = find_leaves(tree.nodes.data(), &rows[i * width], width);
      for (std::size_t k = 0; k < kWalkers; ++k) {
        for (std::size_t c = 0; c < outputs; ++c)
          sums[(i + k) * outputs + c] += scale * tree.values[leaves[k] * outputs + c];
      }
    }
  }
  const double divisor = scale * static_cast<double>(forest.trees.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t c = 0; c < outputs; ++c) out(first + i, c) = sums[i * outputs + c] / divisor;
  }
}

}  // namespace

Forest train_forest(const RankedTable& table, const Labels& labels, const ForestOptions& options, const Job& job) {
  if (options.trees == 0 || options.tree.min_samples_leaf == 0) misuse("a forest needs a tree, and a leaf a row");
  if (table.columns.empty()) fail("a forest needs at least one column");
  const std::vector<std::uint32_t> usable = usable_rows(table.rows, labels, options.weights);
  Forest forest{table.columns.size(), labels.classes, std::vector<Tree>(options.trees)};
  job.for_each(options.trees, [&](std::size_t index) {
    Random random(mix(options.seed, index));
    std::vector<double> weights(table.rows);
    const std::size_t draws = options.bootstrap && options.draws > 0 ? options.draws : usable.size();
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const std::uint32_t row = usable[options.bootstrap ? random.below(usable.size()) : draw];
      weights[row] += options.weights.empty() ? 1 : options.weights[row];
    }
    forest.trees[index] = grow_tree(table, labels, weights, options.tree, random, job);
  });
  return forest;
}

Forest train_forest(const Matrix& matrix, const Labels& labels, const ForestOptions& options, const Job& job) {
  return train_forest(RankedTable(rank_columns(matrix, job), job), labels, options, job);
}

Dense predict(const Forest& forest, const Matrix& matrix, const Job& job) {
  if (matrix.width() != forest.features) fail("the forest takes {} columns, not {}", forest.features, matrix.width());
  Dense out(matrix.rows, std::max<std::size_t>(1, forest.classes));
  const std::size_t block = std::clamp<std::size_t>(std::min(32'768 / matrix.width(), matrix.rows / 8), 64, 1024);
  job.for_each((matrix.rows + block - 1) / block, [&](std::size_t index) {
    predict_block(forest, matrix, index * block, std::min(block, matrix.rows - index * block), out, job);
  });
  return out;
}

}  // namespace tamis
