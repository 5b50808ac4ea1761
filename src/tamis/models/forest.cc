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

// Rows walk down a tree in groups, so that each one's wait for memory overlaps the others'. After every few steps,
// those that have arrived make room for others.
class LeafFinder {
 public:
  // `cells` lie by rows.
  LeafFinder(std::span<const double> cells, std::size_t width, bool has_gaps)
      : cells_(cells), width_(width), has_gaps_(has_gaps), leaves_(cells.size() / width), walking_(leaves_.size()) {}

  std::span<const std::uint32_t> leaves_in(const Tree& tree) {
    if (!tree.level_sets.empty()) {
      walk(tree, [&](const Node& node, double value) { return tree.next(node, value); });
    } else if (has_gaps_) {
      walk(tree, [](const Node& node, double value) {
        return node.left + (static_cast<std::uint32_t>(value > node.threshold) |
                            (static_cast<std::uint32_t>(std::isnan(value)) & node.gaps_go_right));
      });
    } else {
      walk(tree, [](const Node& node, double value) {
        return node.left + static_cast<std::uint32_t>(value > node.threshold);
      });
    }
    return leaves_;
  }

 private:
  static constexpr std::size_t kGroup = 64;
  static constexpr std::size_t kSteps = 4;

  struct Walker {
    std::uint32_t row = 0;
    std::uint32_t node = 0;
  };

  template <class Next>
  void walk(const Tree& tree, const Next& next) {
    const Node* nodes = tree.nodes.data();
    const double* cells = cells_.data();
    const std::size_t width = width_;
    for (std::uint32_t row = 0; row < leaves_.size(); ++row) walking_[row] = {row, 0};
    for (std::size_t count = leaves_.size(); count > 0;) {
      std::size_t kept = 0;
      for (std::size_t first = 0; first < count; first += kGroup) {
        const std::span group = std::span(walking_).subspan(first, std::min(kGroup, count - first));
        for (std::size_t step = 0; step < kSteps; ++step) {
          for (Walker& walker : group) {
            const Node& node = nodes[walker.node];
            walker.node = next(node, cells[walker.row * width + node.feature]);
          }
        }
        std::array<bool, kGroup> goes_on{};
        for (std::size_t i = 0; i < group.size(); ++i) goes_on[i] = nodes[group[i].node].left != group[i].node;
        for (std::size_t i = 0; i < group.size(); ++i) {
          const Walker walker = group[i];
          leaves_[walker.row] = walker.node;
          walking_[kept] = walker;
          kept += static_cast<std::size_t>(goes_on[i]);
        }
      }
      count = kept;
    }
  }

  std::span<const double> cells_;
  std::size_t width_;
  bool has_gaps_;
  std::vector<std::uint32_t> leaves_;
  std::vector<Walker> walking_;
};

void predict_block(const Forest& forest, const Matrix& matrix, std::size_t first, std::size_t count, bool out_of_bag,
                   Dense& out, const Job& job) {
  const std::size_t width = matrix.width();
  const std::size_t outputs = out.width();
  std::vector<double> rows(count * width);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      rows[i * width + j] = forest.value(matrix, first + i, j);
      if (std::isinf(rows[i * width + j])) fail("column {} is infinite at row {}", j + 1, first + i + 1);
    }
  }
  // A power of two keeps the sums from overflowing and changes none of their digits.
  const double scale = 1 / static_cast<double>(std::bit_ceil(forest.trees.size()));
  std::vector<double> sums(count * outputs);
  std::vector<double> voters(count);
  std::vector<double> votes(count, scale);
  LeafFinder finder(rows, width, std::ranges::any_of(rows, [](double value) { return std::isnan(value); }));
  for (const Tree& tree : forest.trees) {
    job.check();
    const std::size_t own = tree.width();
    const std::span<const std::uint32_t> leaves = finder.leaves_in(tree);
    for (std::size_t row = 0; out_of_bag && row < count; ++row)
      voters[row] += votes[row] = tree.is_out_of_bag(first + row) ? scale : 0;
    for (std::size_t c = 0; c < own; ++c) {
      for (std::size_t row = 0; row < count; ++row)
        sums[row * outputs + tree.first_output + c] += votes[row] * tree.values[leaves[row] * own + c];
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t c = 0; c < outputs; ++c)
      out(first + i, c) = forest.base[c] + sums[i * outputs + c] / (out_of_bag ? voters[i] : scale * forest.divisor);
  }
}

Dense predict_rows(const Forest& forest, const Matrix& matrix, bool out_of_bag, const Job& job) {
  check_rows(forest, matrix, out_of_bag);
  Dense out(matrix.rows, forest.outputs());
  const std::size_t block = std::clamp<std::size_t>(std::min(32'768 / matrix.width(), matrix.rows / 8), 64, 1024);
  job.for_each((matrix.rows + block - 1) / block, [&](std::size_t index) {
    predict_block(forest, matrix, index * block, std::min(block, matrix.rows - index * block), out_of_bag, out, job);
  });
  return out;
}

}  // namespace

Forest train_forest(const RankedTable& table, const Labels& labels, const ForestOptions& options, const Job& job) {
  if (options.trees == 0 || options.tree.min_samples_leaf == 0)
    misuse("n_estimators and min_samples_leaf must be at least 1");
  if (table.columns.empty()) fail("a forest needs at least one column");
  const std::vector<std::uint32_t> usable = usable_rows(table.rows, labels, options.weights);
  Forest forest{table.columns.size(), labels.classes, std::vector<Tree>(options.trees),
                std::vector<double>(std::max<std::size_t>(1, labels.classes)), static_cast<double>(options.trees)};
  forest.bagged_rows = options.bootstrap ? table.rows : 0;
  job.for_each(options.trees, [&](std::size_t index) {
    Random random(mix(options.seed, index));
    std::vector<double> weights(table.rows);
    const std::size_t draws = options.bootstrap && options.draws > 0 ? options.draws : usable.size();
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const std::uint32_t row = usable[options.bootstrap ? random.below(usable.size()) : draw];
      weights[row] += options.weights.empty() ? 1 : options.weights[row];
    }
    Tree& tree = forest.trees[index] = grow_tree(table, labels, weights, options.tree, random, job);
    tree.drawn.resize((forest.bagged_rows + 7) / 8);
    for (std::size_t row = 0; row < forest.bagged_rows; ++row)
      tree.drawn[row / 8] |= static_cast<std::uint8_t>((weights[row] > 0 ? 1U : 0U) << row % 8);
  });
  return forest;
}

Forest train_forest(const Matrix& matrix, const Labels& labels, const ForestOptions& options, const Job& job) {
  return train_forest(RankedTable(rank_columns(matrix, job, options.categories), job, options.tree.max_features),
                      labels, options, job);
}

void check_rows(const Forest& forest, const Matrix& x, bool out_of_bag) {
  if (x.width() != forest.features || x.width() == 0)
    fail("the model takes {} columns, not {}", forest.features, x.width());
  if (out_of_bag && forest.bagged_rows == 0) fail("only a forest that Tamis grew on bootstraps has rows out of bag");
  if (out_of_bag && x.rows != forest.bagged_rows)
    fail("out of bag, the rows must be the {} that the forest was grown on, not {}", forest.bagged_rows, x.rows);
}

Dense predict(const Forest& forest, const Matrix& matrix, const Job& job) {
  return predict_rows(forest, matrix, false, job);
}

Dense predict_out_of_bag(const Forest& forest, const Matrix& matrix, const Job& job) {
  return predict_rows(forest, matrix, true, job);
}

}  // namespace tamis
