#include "tamis/explain/shap.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/explain/path_kernel.h"

namespace tamis {
namespace {

constexpr std::size_t kKeptNodes = 300'000;

ShapRows lay_out(const Forest& forest, const Matrix& x, std::size_t first, std::size_t count) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::size_t size = x.width() * kShapRows;
  ShapRows rows{count, x.width(), std::vector<double>(size)};
  bool has_gaps = false;
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = std::clamp(forest.value(x, first + i, j), -kLargest, kLargest);
      has_gaps |= std::isnan(value);
      rows.cells[j * kShapRows + i] = std::isnan(value) ? -kInfinity : value;
    }
  }
  if (has_gaps) {
    rows.cells.resize(2 * size);
    std::ranges::replace_copy(std::span(rows.cells).first(size), &rows.cells[size], -kInfinity, kInfinity);
  }
  return rows;
}

// Some trees, and their tables.
class TreeBatch {
 public:
  TreeBatch(const Forest& forest, std::span<const Tree> trees, std::span<const EdgeTables> tables, bool pairs)
      : forest_(&forest), trees_(trees), tables_(tables), pairs_(pairs) {}

  void add_block(const Matrix& x, std::size_t first, std::span<double> out, const Job& job) const {
    const std::size_t count = std::min(kShapRows, x.rows - first);
    const std::size_t width = x.width();
    const ShapRows rows = lay_out(*forest_, x, first, count);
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
        if (own >= trees_[i].width()) continue;
        for (const EdgeTable& table : tables_[i])
          add_path_values(trees_[i], table, own, rows, values.data(), pairs_ ? pairs.data() : nullptr, scratch);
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
  std::span<const EdgeTables> tables_;
  bool pairs_;
};

std::vector<EdgeTables> tables_of(const Forest& forest, std::span<const Tree> trees, bool pairs, const Job& job) {
  std::vector<EdgeTables> tables(trees.size());
  job.for_each(trees.size(), [&](std::size_t i) { tables[i] = edge_tables(trees[i], forest.features, pairs); });
  return tables;
}

// The end of the trees from `first` that have about so many nodes.
std::size_t end_after(const Forest& forest, std::size_t first, std::size_t most_nodes) {
  for (std::size_t nodes = 0; first < forest.trees.size() && nodes < most_nodes; ++first)
    nodes += forest.trees[first].nodes.size();
  return first;
}

// `kept` are the tables of the first trees.
void explain(const Forest& forest, std::span<const EdgeTables> kept, const Matrix& x, bool pairs, std::span<double> out,
             const Job& job) {
  check_rows(forest, x, false);
  if (out.size() != x.rows * x.width() * (pairs ? x.width() : 1) * forest.outputs())
    misuse("the buffer for SHAP values has the wrong size");
  std::ranges::fill(out, 0);
  const auto add_trees = [&](std::size_t first, std::size_t last, std::span<double> sums, const Job& own) {
    const auto trees = std::span(forest.trees).subspan(first, last - first);
    const std::vector<EdgeTables> made =
        last <= kept.size() ? std::vector<EdgeTables>() : tables_of(forest, trees, pairs, own);
    const TreeBatch tree_batch(forest, trees, made.empty() ? kept.subspan(first) : made, pairs);
    own.for_each((x.rows + kShapRows - 1) / kShapRows,
                 [&](std::size_t block) { tree_batch.add_block(x, block * kShapRows, sums, own); });
  };
  // A batch's tables stay in the processor's cache, and it is worth laying out the rows for.
  std::vector<std::size_t> ends = {0};
  while (ends.back() < forest.trees.size()) ends.push_back(end_after(forest, ends.back(), 8000 + 20 * forest.features));
  if (ends.size() < 8 || out.size() > 100'000) {
    for (std::size_t i = 1; i < ends.size(); ++i) add_trees(ends[i - 1], ends[i], out, job);
    return;
  }
  // With few rows the threads share the trees instead, which gives the same digits.
  job.stream([&, next = std::size_t{1}]() mutable -> Job::Task {
    if (next == ends.size()) return {};
    return [&, i = next++] {
      std::vector<double> sums(out.size());
      add_trees(ends[i - 1], ends[i], sums, job.sized_for(0));
      return [&, sums = std::move(sums)] { std::ranges::transform(out, sums, out.begin(), std::plus()); };
    };
  });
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
