#include <algorithm>
#include <numeric>

#include "helpers.h"
#include "tamis/models/forest.h"

namespace tamis {
namespace {

using Rows = std::vector<std::size_t>;

// A random problem, and the definitions of impurity and of the best split, computed the slow way.
struct Problem {
  Dense x;
  std::vector<double> y;
  std::vector<double> weights;
  std::size_t classes;
  TreeOptions options;

  explicit Problem(std::uint64_t seed) : classes(std::array<std::size_t, 4>{0, 0, 2, 4}[seed % 4]) {
    Random random(seed);
    x = normal_matrix(seed % 13 == 0 ? 2600 : 30 + random.below(500), seed % 11 == 0 ? 19 : 6, random);
    options = {.criterion = seed % 8 < 4 ? Criterion::gini : Criterion::entropy,
               .max_depth = 9,
               .min_samples_leaf = 1 + random.below(6)};
    for (std::size_t row = 0; row < x.rows(); ++row) {
      const double signal =
          (seed % 3 == 0 ? 0 : x(row, 0) + x(row, 1) * x(row, 2)) + std::pow(normal(random), seed % 5 == 0 ? 3 : 1);
      y.push_back(classes == 0 ? signal : std::clamp(std::floor(signal + 1), 0.0, static_cast<double>(classes - 1)));
      weights.push_back(seed % 7 < 3 ? random.below(3) : std::exp(normal(random)));
      x(row, 1) = std::round(2 * x(row, 1));
      x(row, 2) = x(row, 2) > 1 ? 1 : 0;
      if (random.uniform() < 0.3) x(row, 0) = kGap;
      if (x(row, 3) > 0 && signal > 0) x(row, 4) = kGap;
    }
  }

  struct Sums {
    double weight = 0;
    double squares = 0;
    std::array<double, 4> totals{};
  };

  void add(Sums& sums, std::size_t row, double sign) const {
    const double weight = sign * weights[row];
    sums.weight += weight;
    sums.squares += weight * y[row] * y[row];
    sums.totals[classes == 0 ? 0 : static_cast<std::size_t>(y[row])] += classes == 0 ? weight * y[row] : weight;
  }

  Sums sums_of(const Rows& rows) const {
    Sums sums;
    for (const std::size_t row : rows) add(sums, row, 1);
    return sums;
  }

  double impurity(const Sums& sums) const {
    if (sums.weight < 1e-9) return 0;
    if (classes == 0) return sums.squares - sums.totals[0] * sums.totals[0] / sums.weight;
    double total = 0;
    for (const double part : sums.totals) {
      const double share = part / sums.weight;
      if (share > 1e-14) total += options.criterion == Criterion::gini ? part * (1 - share) : -part * std::log2(share);
    }
    return total;
  }

  double impurity(const Rows& rows) const { return impurity(sums_of(rows)); }

  std::pair<Rows, Rows> known_and_gaps(const Rows& rows, std::size_t feature) const {
    std::pair<Rows, Rows> parts;
    for (const std::size_t row : rows) (std::isnan(x(row, feature)) ? parts.second : parts.first).push_back(row);
    return parts;
  }

  // Negative if no split is allowed.
  double best_gain(const Rows& rows) const {
    double best = -1;
    for (std::size_t j = 0; j < x.width(); ++j) {
      auto [known, gaps] = known_and_gaps(rows, j);
      if (std::min(known.size(), gaps.size()) >= options.min_samples_leaf) {
        best = std::max({best, 0.0, impurity(rows) - impurity(known) - impurity(gaps)});
      }
      std::ranges::sort(known, {}, [&](std::size_t row) { return x(row, j); });
      Sums left;
      Sums right = sums_of(known);
      const double whole = impurity(right);
      for (std::size_t count = 1; count + options.min_samples_leaf <= known.size(); ++count) {
        add(left, known[count - 1], 1);
        add(right, known[count - 1], -1);
        if (count < options.min_samples_leaf || x(known[count - 1], j) == x(known[count], j)) continue;
        best = std::max({best, 0.0, whole - impurity(left) - impurity(right)});
      }
    }
    return best;
  }
};

void expect_best_split(const Problem& problem, const Node& node, const Rows& rows) {
  const auto [known, gaps] = problem.known_and_gaps(rows, node.feature);
  const double tolerance = 1e-9 * (1 + problem.impurity(rows));
  if (std::isinf(node.threshold)) {
    EXPECT_NEAR(problem.impurity(rows) - problem.impurity(known) - problem.impurity(gaps), problem.best_gain(rows),
                tolerance);
    return;
  }
  std::array<Rows, 2> sides;
  std::array<double, 2> nearest = {-1e300, 1e300};
  for (const std::size_t row : known) {
    const double value = problem.x(row, node.feature);
    const std::size_t side = value > node.threshold ? 1 : 0;
    sides[side].push_back(row);
    nearest[side] = side == 0 ? std::max(nearest[0], value) : std::min(nearest[1], value);
  }
  EXPECT_DOUBLE_EQ(node.threshold, (nearest[0] + nearest[1]) / 2);
  EXPECT_NEAR(problem.impurity(known) - problem.impurity(sides[0]) - problem.impurity(sides[1]),
              problem.best_gain(rows), tolerance);
  const auto with_gaps_on = [&](std::size_t side) {
    Rows joined = sides[side];
    joined.insert(joined.end(), gaps.begin(), gaps.end());
    return problem.impurity(joined) + problem.impurity(sides[1 - side]);
  };
  EXPECT_LE(with_gaps_on(node.gaps_go_right), with_gaps_on(1 - node.gaps_go_right) + tolerance);
}

void expect_exact_tree(const Problem& problem) {
  const ForestOptions options{.tree = problem.options, .trees = 1, .bootstrap = false, .weights = problem.weights};
  const Tree tree = train_forest(problem.x.view(), {problem.y, problem.classes}, options, Job(1)).trees[0];
  std::vector<Rows> rows(tree.nodes.size());
  std::vector<std::size_t> depths(tree.nodes.size());
  for (std::size_t row = 0; row < problem.y.size(); ++row) {
    if (problem.weights[row] > 0) rows[0].push_back(row);
  }
  for (std::size_t i = 0; i < tree.nodes.size() && !testing::Test::HasFailure(); ++i) {
    const Node& node = tree.nodes[i];
    const Problem::Sums sums = problem.sums_of(rows[i]);
    EXPECT_NEAR(tree.values[i * std::max<std::size_t>(1, problem.classes)], sums.totals[0] / sums.weight, 1e-12);
    EXPECT_GE(rows[i].size(), problem.options.min_samples_leaf);
    if (tree.is_leaf(i)) {
      EXPECT_TRUE(depths[i] == problem.options.max_depth || problem.impurity(sums) < 1e-9 ||
                  problem.best_gain(rows[i]) < 0);
      continue;
    }
    expect_best_split(problem, node, rows[i]);
    for (const std::size_t row : rows[i]) rows[node.next(problem.x(row, node.feature))].push_back(row);
    depths[node.left] = depths[node.left + 1] = depths[i] + 1;
  }
}

TEST(Tree, EveryNodeHasTheBestSplitByBruteForce) {
  on_every_target([] {
    for (std::uint64_t seed = 0; seed < 56 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      expect_exact_tree(Problem(seed));
    }
  });
}

TEST(Tree, DoesNotDependOnUnitsOrOffsets) {
  Problem problem(1);
  for (double& value : problem.y) value = std::round(8 * value);
  const auto features = [&](double unit, double offset) {
    Problem moved = problem;
    for (double& value : moved.y) value = value * unit + offset;
    for (double& value : moved.x.values()) value *= unit;
    const Forest forest = train_forest(moved.x.view(), {moved.y}, {.trees = 2}, Job());
    std::vector<std::uint32_t> used;
    for (const Node& node : forest.trees[1].nodes) used.push_back(node.feature);
    return used;
  };
  for (const auto& [unit, offset] : {std::pair(1e-200, 0.0), {3e200, 0.0}, {1.0, 1e12}})
    EXPECT_EQ(features(unit, offset), features(1, 0));
}

TEST(Tree, GrowsThousandsOfLevelsDeep) {
  std::vector<double> x(4000);
  std::vector<double> y(x.size());
  std::iota(x.begin(), x.end(), 0);
  for (std::size_t row = 0; row < y.size(); ++row) y[row] = static_cast<double>(row % 2);
  const Forest forest = train_forest(as_matrix(x), {y}, {.trees = 1, .bootstrap = false}, Job());
  EXPECT_EQ(predict(forest, as_matrix(x), Job()).values(), y);
}

TEST(Forest, IsTheSameAtAnyNumberOfThreads) {
  const Problem problem(13);
  const auto predictions = [&](int threads) {
    const Job job(threads);
    return predict(train_forest(problem.x.view(), {problem.y}, {.tree = {.max_features = 2}, .trees = 9}, job),
                   problem.x.view(), job)
        .values();
  };
  EXPECT_EQ(predictions(1), predictions(2));
}

}  // namespace
}  // namespace tamis
