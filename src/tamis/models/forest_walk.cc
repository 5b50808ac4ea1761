// Sends rows down the trees of a forest.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/models/forest.h"

namespace tamis {
namespace {

// Rows walk down a tree in groups, so that each one's wait for memory overlaps the others'. After every few steps,
// those that have arrived make room for others.
class LeafFinder {
 public:
  // `cells` lie by rows.
  LeafFinder(std::span<const double> cells, std::size_t width, bool has_gaps)
      : cells_(cells), width_(width), has_gaps_(has_gaps), leaves_(cells.size() / width), walking_(leaves_.size()) {}

  std::size_t rows() const { return leaves_.size(); }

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

void check_shape(const Forest& forest, std::size_t rows, std::size_t width, bool out_of_bag) {
  if (width != forest.features || width == 0) fail("the model takes {} columns, not {}", forest.features, width);
  if (out_of_bag && forest.bagged_rows == 0) fail("only a forest that Tamis grew on bootstraps has rows out of bag");
  if (out_of_bag && rows != forest.bagged_rows)
    fail("out of bag, the rows must be the {} that the forest was grown on, not {}", forest.bagged_rows, rows);
}

std::pair<std::size_t, std::size_t> shape_of(const Matrix& x) { return {x.rows, x.width()}; }
std::pair<std::size_t, std::size_t> shape_of(const SparseLines& rows) { return {rows.count(), rows.length}; }

double checked_cell(double value, std::size_t row, std::size_t column) {
  if (std::isinf(value)) fail("column {} is infinite at row {}", column + 1, row + 1);
  return value;
}

// These two call `visit(first, finder)` for blocks of the rows.
template <class Visit>
void for_each_block(const Forest& forest, const Matrix& x, const Job& job, const Visit& visit) {
  const std::size_t width = x.width();
  const std::size_t block = std::clamp<std::size_t>(std::min(32'768 / width, x.rows / 8), 64, 1024);
  job.for_each((x.rows + block - 1) / block, [&](std::size_t index) {
    const std::size_t first = index * block;
    std::vector<double> cells(std::min(block, x.rows - first) * width);
    for (std::size_t row = first, at = 0; at < cells.size(); ++row) {
      for (std::size_t j = 0; j < width; ++j) cells[at++] = checked_cell(forest.value(x, row, j), row, j);
    }
    visit(first, LeafFinder(cells, width, std::ranges::any_of(cells, [](double value) { return std::isnan(value); })));
  });
}

// A block's entries are written over zeros, and wiped after it.
template <class Visit>
void for_each_block(const Forest& forest, const SparseLines& rows, const Job& job, const Visit& visit) {
  if (!forest.zero_is_gap.empty()) fail("this model needs a dense table");
  const std::size_t block = std::clamp<std::size_t>(std::min(4'000'000 / rows.length, rows.count()), 1, 128);
  const std::size_t blocks = (rows.count() + block - 1) / block;
  const std::size_t parts = std::min(blocks, 2 * job.threads());
  job.for_each(parts, [&](std::size_t part) {
    Reals room = Reals::generate(block * rows.length, [](std::size_t) { return 0.0; });
    for (std::size_t index = part * blocks / parts; index < (part + 1) * blocks / parts; ++index) {
      const std::size_t first = index * block;
      const std::size_t count = std::min(block, rows.count() - first);
      const auto write = [&](bool wipes) {
        for (std::size_t row = first; row < first + count; ++row) {
          for (std::size_t i = rows.start(row); i < rows.start(row + 1); ++i)
            room.writable()[(row - first) * rows.length + rows.places[i]] =
                wipes ? 0 : checked_cell(rows.values[i], row, rows.places[i]);
        }
      };
      write(false);
      visit(first, LeafFinder({room.data(), count * rows.length}, rows.length, true));
      write(true);
    }
  });
}

void predict_block(const Forest& forest, LeafFinder finder, std::size_t first, bool out_of_bag, Dense& out,
                   const Job& job) {
  const std::size_t count = finder.rows();
  const std::size_t outputs = out.width();
  // A power of two keeps the sums from overflowing and changes none of their digits.
  const double scale = 1 / static_cast<double>(std::bit_ceil(forest.trees.size()));
  std::vector<double> sums(count * outputs);
  std::vector<double> voters(count);
  std::vector<double> votes(count, scale);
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

template <class Cells>
Dense predict_rows(const Forest& forest, const Cells& x, bool out_of_bag, const Job& job) {
  const auto [rows, width] = shape_of(x);
  check_shape(forest, rows, width, out_of_bag);
  Dense out(rows, forest.outputs());
  for_each_block(forest, x, job, [&](std::size_t first, LeafFinder finder) {
    predict_block(forest, std::move(finder), first, out_of_bag, out, job);
  });
  return out;
}

template <class Cells>
Integers leaves_of(const Forest& forest, const Cells& x, const Job& job) {
  const auto [rows, width] = shape_of(x);
  check_shape(forest, rows, width, false);
  const std::size_t trees = forest.trees.size();
  std::vector<std::vector<std::uint32_t>> numbers(trees);
  job.for_each(trees, [&](std::size_t i) { numbers[i] = preorder_numbers(forest.trees[i]); });
  Integers leaves(rows * trees);
  for_each_block(forest, x, job, [&](std::size_t first, LeafFinder finder) {
    for (std::size_t i = 0; i < trees; ++i) {
      for (std::size_t row = first; const std::uint32_t leaf : finder.leaves_in(forest.trees[i]))
        leaves.writable()[row++ * trees + i] = numbers[i][leaf];
    }
  });
  return leaves;
}

}  // namespace

void check_rows(const Forest& forest, const Matrix& x, bool out_of_bag) {
  check_shape(forest, x.rows, x.width(), out_of_bag);
}

Dense predict(const Forest& forest, const Matrix& matrix, const Job& job) {
  return predict_rows(forest, matrix, false, job);
}

Dense predict_out_of_bag(const Forest& forest, const Matrix& matrix, const Job& job) {
  return predict_rows(forest, matrix, true, job);
}

Dense predict_sparse(const Forest& forest, const SparseLines& rows, bool out_of_bag, const Job& job) {
  return predict_rows(forest, rows, out_of_bag, job);
}

Integers find_leaves(const Forest& forest, const Matrix& matrix, const Job& job) {
  return leaves_of(forest, matrix, job);
}

Integers find_leaves(const Forest& forest, const SparseLines& rows, const Job& job) {
  return leaves_of(forest, rows, job);
}

SparseLines paths_to(const Forest& forest, std::span<const std::int64_t> leaves, const Job& job) {
  const std::size_t trees = forest.trees.size();
  std::vector<std::size_t> firsts;
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> lengths;  // Of the way to each node.
  for (const Tree& tree : forest.trees) {
    const std::size_t first = firsts.emplace_back(parents.size());
    const std::vector<std::uint32_t> numbers = preorder_numbers(tree);
    parents.resize(first + numbers.size()), lengths.resize(first + numbers.size(), 1);
    for (std::size_t node = 0; node < numbers.size(); ++node) {
      for (std::size_t side = 0; side < 2 && !tree.is_leaf(node); ++side) {
        const std::size_t child = first + numbers[tree.nodes[node].left + side];
        parents[child] = static_cast<std::uint32_t>(first + numbers[node]);
        lengths[child] = lengths[parents[child]] + 1;
      }
    }
  }
  const auto leaf_at = [&](std::size_t i) {
    return static_cast<std::uint32_t>(firsts[i % trees] + static_cast<std::size_t>(leaves[i]));
  };
  std::vector<std::int64_t> starts(leaves.size() / trees + 1);
  for (std::size_t i = 0; i < leaves.size(); ++i) starts[i / trees + 1] += lengths[leaf_at(i)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  SparseLines paths{parents.size(), Integers::copy_of(starts),
                    Buffer<std::uint32_t>(static_cast<std::size_t>(starts.back()))};
  job.sized_for(paths.places.size()).for_each(paths.count(), [&](std::size_t row) {
    std::uint32_t* out = paths.places.writable() + starts[row + 1];
    for (std::size_t i = (row + 1) * trees; i-- > row * trees;) {
      for (std::uint32_t node = leaf_at(i), left = lengths[node]; left > 0; --left, node = parents[node]) *--out = node;
    }
  });
  return paths;
}

}  // namespace tamis
