// Interventional values of a probability.
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/explain/coalitions.h"
#include "tamis/explain/shap.h"

namespace tamis {
namespace {

// Follows a row and a background row down a tree. Where they part on a new feature, it goes both ways.
class PairWalk {
 public:
  PairWalk(const Dense& weights, std::span<const double> row) : weights_(&weights), row_(row), owners_(row.size()) {}

  // Adds to `values`.
  void add(const Tree& tree, std::span<const double> other, std::span<double> values) {
    std::tie(tree_, other_, values_) = std::tuple(&tree, other, values);
    walk(0, 0, 0);
  }

 private:
  enum class Owner : std::uint8_t { none, row, other };

  // What each of the row's `a` features gains below a node, and what each of the other's `n` loses.
  // NOLINTNEXTLINE(misc-no-recursion): once for each different feature on a path.
  std::pair<double, double> walk(std::uint32_t at, std::size_t a, std::size_t n) {
    while (!tree_->is_leaf(at)) {
      const Node& node = tree_->nodes[at];
      const std::uint32_t own = tree_->next(node, row_[node.feature]);
      const std::uint32_t theirs = tree_->next(node, other_[node.feature]);
      Owner& owner = owners_[node.feature];
      at = owner == Owner::other ? theirs : own;
      if (own == theirs || owner != Owner::none) continue;
      owner = Owner::row;
      const auto with = walk(own, a + 1, n);
      owner = Owner::other;
      const auto without = walk(theirs, a, n + 1);
      owner = Owner::none;
      values_[node.feature] += with.first - without.second;
      return {with.first + without.first, with.second + without.second};
    }
    return {tree_->values[at] * (*weights_)(a, n), tree_->values[at] * (*weights_)(n, a)};
  }

  const Dense* weights_;
  std::span<const double> row_;
  std::vector<Owner> owners_;
  const Tree* tree_ = nullptr;
  std::span<const double> other_;
  std::span<double> values_;
};

// (σ(a) − σ(b)) / (a − b), without the cancellation.
double secant(double a, double b) {
  const auto share = [](double odds) { return 1 / (1 + std::exp(-odds)); };
  const double distance = std::abs(a - b);
  return share(std::max(a, b)) * share(-std::min(a, b)) * (distance > 0 ? -std::expm1(-distance) / distance : 1);
}

// A column for each row.
Dense cells_of(const Forest& forest, const Matrix& x) {
  Dense cells(x.width(), x.rows);
  for (std::size_t row = 0; row < x.rows; ++row) {
    for (std::size_t j = 0; j < x.width(); ++j) cells(j, row) = forest.value(x, row, j);
  }
  return cells;
}

}  // namespace

void probability_shap(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out,
                      const Job& job) {
  if (forest.outputs() != 1) misuse("the model must have one output");
  const Coalitions coalitions(forest, x, background, out, job);
  const Dense odds = predict(forest, x, job);
  const Dense other_odds = predict(forest, background, job);
  const Dense others = cells_of(forest, background);
  job.begin("Explaining rows", x.rows);
  job.for_each(x.rows, [&](std::size_t row) {
    const Dense cells = cells_of(forest, x.slice(row, 1));
    PairWalk walk(coalitions.weights, cells.values());
    Dense values(x.width(), background.rows);
    for (const Tree& tree : forest.trees) {
      for (std::size_t other = 0; other < background.rows; ++other)
        walk.add(tree, others.column(other), values.column(other));
    }
    for (std::size_t other = 0; other < background.rows; ++other) {
      const double factor =
          secant(odds(row, 0), other_odds(other, 0)) / forest.divisor / static_cast<double>(background.rows);
      for (std::size_t j = 0; j < x.width(); ++j) out[row * x.width() + j] += factor * values(j, other);
    }
    job.advance();
  });
}

}  // namespace tamis
