#include "tamis/explain/shap.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/explain/path_kernel.h"

namespace tamis {
namespace {

constexpr std::size_t kBatchNodes = 30'000;  // The tables of so many stay in the processor's cache.

constexpr std::size_t kKeptNodes = 300'000;

// Some trees, and their tables.
class TreeBatch {
 public:
  TreeBatch(const Forest& forest, std::span<const Tree> trees, std::span<const EdgeTable> tables, bool pairs)
      : forest_(&forest), trees_(trees), tables_(tables), pairs_(pairs) {}

  void add_block(const Matrix& x, std::size_t first, std::span<double> out, const Job& job) const {
    const std::size_t count = std::min(kShapRows, x.rows - first);
    const std::size_t width = x.width();
    constexpr double kLargest = std::numeric_limits<double>::max();
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    std::vector<double> cells(2 * width * kShapRows);
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < count; ++i) {
        const double value = std::clamp(forest_->value(x, first + i, j), -kLargest, kLargest);
        cells[2 * j * kShapRows + i] = std::isnan(value) ? -kInfinity : value;
        cells[(2 * j + 1) * kShapRows + i] = std::isnan(value) ? kInfinity : value;
      }
    }
    std::vector<double> values;
    std::vector<double> pairs;
    std::vector<double> scratch;
    // The shares of two classes sum to 1, so their values are opposite.
    const bool mirrors = forest_->classes == 2;
    for (std::size_t output = mirrors ? 1 : 0; output < forest_->outputs(); ++output) {
      values.assign(width * kShapRows, 0);
      pairs.assign(pairs_ ? width * values.size() : 0, 0);
      for (std::size_t i = 0; i < trees_.size(); ++i) {
        const std::size_t own = output - trees_[i].first_output;
        job.check();
        if (own < trees_[i].width())
          add_path_values(trees_[i], tables_[i], own, cells, count, values.data(), pairs_ ? pairs.data() : nullptr,
                          scratch);
      }
      const auto add = [&](std::size_t cell, double value) {
        out[cell * forest_->outputs() + output] += value / forest_->divisor;
        if (mirrors) out[cell * 2] -= value / forest_->divisor;
      };
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < width; ++j) {
          const std::size_t cell = (first + i) * width + j;
          double rest = values[j * kShapRows + i];
          for (std::size_t other = 0; pairs_ && other < width; ++other) {
            const double half =
                (pairs[(j * width + other) * kShapRows + i] + pairs[(other * width + j) * kShapRows + i]) / 2;
            add(cell * width + other, half);
            rest -= half;
          }
          add(pairs_ ? cell * width + j : cell, rest);
        }
      }
    }
  }

 private:
  const Forest* forest_;
  std::span<const Tree> trees_;
  std::span<const EdgeTable> tables_;
  bool pairs_;
};

std::vector<EdgeTable> tables_of(const Forest& forest, std::span<const Tree> trees, bool pairs, const Job& job) {
  std::vector<EdgeTable> tables(trees.size());
  job.for_each(trees.size(), [&](std::size_t i) { tables[i] = edge_table(trees[i], forest.features, pairs); });
  return tables;
}

// The end of the trees from `first` that have about so many nodes.
std::size_t end_after(const Forest& forest, std::size_t first, std::size_t most_nodes) {
  for (std::size_t nodes = 0; first < forest.trees.size() && nodes < most_nodes; ++first)
    nodes += forest.trees[first].nodes.size();
  return first;
}

// `kept` are the tables of the first trees.
void explain(const Forest& forest, std::span<const EdgeTable> kept, const Matrix& x, bool pairs, std::span<double> out,
             const Job& job) {
  check_rows(forest, x, false);
  if (out.size() != x.rows * x.width() * (pairs ? x.width() : 1) * forest.outputs())
    misuse("the buffer for SHAP values has the wrong size");
  std::ranges::fill(out, 0);
  for (std::size_t first = 0, last = 0; first < forest.trees.size(); first = last) {
    last = end_after(forest, first, kBatchNodes);
    const auto trees = std::span(forest.trees).subspan(first, last - first);
    const std::vector<EdgeTable> made =
        last <= kept.size() ? std::vector<EdgeTable>() : tables_of(forest, trees, pairs, job);
    const TreeBatch tree_batch(forest, trees, made.empty() ? kept.subspan(first) : made, pairs);
    job.for_each((x.rows + kShapRows - 1) / kShapRows,
                 [&](std::size_t block) { tree_batch.add_block(x, block * kShapRows, out, job); });
  }
}

}  // namespace

std::vector<double> expected_values(const Forest& forest) {
  std::vector<double> expected = forest.base;
  for (const Tree& tree : forest.trees) {
    std::vector<double> shares(tree.nodes.size(), 1 / forest.divisor);
    const std::size_t width = tree.width();
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      const std::size_t left = tree.nodes[node].left;
      for (std::size_t k = 0; left == node && k < width; ++k)
        expected[tree.first_output + k] += shares[node] * tree.values[node * width + k];
      for (std::size_t child = left; left != node && child <= left + 1; ++child)
        shares[child] = shares[node] * tree.cover_ratio(node, child);
    }
  }
  return expected;
}

void shap_values(const Forest& forest, const Matrix& x, std::span<double> out, const Job& job) {
  explain(forest, {}, x, false, out, job);
}

PathExplainer::PathExplainer(const Forest& forest, const Job& job)
    : forest_(&forest),
      tables_(tables_of(forest, std::span(forest.trees).first(end_after(forest, 0, kKeptNodes)), false, job)) {}

void PathExplainer::shap_values(const Matrix& x, std::span<double> out, const Job& job) const {
  explain(*forest_, tables_, x, false, out, job);
}

void shap_interactions(const Forest& forest, const Matrix& x, std::span<double> out, const Job& job) {
  explain(forest, {}, x, true, out, job);
}

}  // namespace tamis
