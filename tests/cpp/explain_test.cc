// Importance and SHAP against their definitions, with each set of vector instructions.
#include <bit>
#include <numeric>

#include "helpers.h"
#include "tamis/explain/permutation.h"
#include "tamis/explain/shap.h"

namespace tamis {
namespace {

constexpr std::size_t kWidth = 5;

// Three numbers, of which one has gaps, and categories of 6 and of 80 levels.
struct Example {
  Dense x;
  std::vector<double> y;
  Forest forest;

  Example(std::size_t rows, std::size_t classes) {
    Random random(rows);
    x = normal_matrix(rows, kWidth, random);
    for (std::size_t row = 0; row < rows; ++row) {
      x(row, 3) = random.below(6);
      x(row, 4) = random.below(80);
      const double value = x(row, 0) * x(row, 1) + std::sin(x(row, 3)) + std::sin(x(row, 4));
      y.push_back(classes == 0 ? value : std::clamp(std::floor(value + 1.5), 0.0, 2.0));
      for (const std::size_t j : {1, 3}) x(row, j) = random.below(10) == 0 ? kGap : x(row, j);
    }
    forest =
        train_forest(x.view(), {y, classes}, {.tree = {.max_features = 2}, .trees = 4, .categories = {3, 4}}, Job(2));
  }

  double loss(const Dense& cells, bool out_of_bag) const {
    const Dense predicted =
        transposed((out_of_bag ? predict_out_of_bag : predict)(forest, cells.view(), Job(1)).view());
    double sum = 0;
    double rows = 0;
    for (std::size_t row = 0; row < y.size(); ++row) {
      if (std::isnan(predicted(0, row))) continue;
      sum += std::pow(predicted(0, row) - y[row], 2);
      ++rows;
    }
    return sum / rows;
  }
};

TEST(Permutation, EqualsShufflingAndPredictingAgain) {
  for (const auto& [classes, out_of_bag] : {std::pair(0, false), std::pair(0, true), std::pair(3, false)}) {
    const Example example(700, classes);
    const PermutationOptions options{.groups = {{1, 4}, {0}, {3}}, .repeats = 9, .out_of_bag = out_of_bag};
    Dense expected(options.groups.size(), options.repeats);
    for (std::size_t repeat = 0; repeat < options.repeats; ++repeat) {
      const Dense donors = take_rows(example.x.view(), Random(mix(options.seed, repeat)).permutation(700));
      for (std::size_t group = 0; group < options.groups.size(); ++group) {
        Dense shuffled = example.x;
        for (const std::size_t j : options.groups[group])
          std::ranges::copy(donors.column(j), shuffled.column(j).begin());
        expected(group, repeat) = example.loss(shuffled, out_of_bag);
      }
    }
    on_every_target([&] {
      const Losses found = permutation_losses(example.forest, example.x.view(), example.y, options, Job(2));
      EXPECT_NEAR(found.unshuffled, example.loss(example.x, options.out_of_bag), 1e-12);
      EXPECT_THAT(found.shuffled.values(), testing::Pointwise(testing::DoubleNear(1e-12), expected.values()));
    });
  }
}

// `worth` takes a bit for each feature that is known.
template <class Worth>
std::vector<double> shapley(const Worth& worth) {
  constexpr std::array<double, kWidth> kWeights = {1 / 5.0, 1 / 20.0, 1 / 30.0, 1 / 20.0, 1 / 5.0};
  std::vector<double> values(kWidth);
  for (unsigned known = 0; known < 1U << kWidth; ++known) {
    for (std::size_t j = 0; j < kWidth; ++j) {
      if ((known >> j & 1U) == 0) values[j] += kWeights[std::popcount(known)] * (worth(known | 1U << j) - worth(known));
    }
  }
  return values;
}

double expectation(const Tree& tree, const Matrix& row, unsigned known) {
  std::vector<double> shares(tree.nodes.size(), 1);
  double sum = 0;
  for (std::size_t at = 0; at < shares.size(); ++at) {
    const Node& node = tree.nodes[at];
    if (tree.is_leaf(at)) {
      sum += shares[at] * tree.values[at];
      continue;
    }
    for (const std::uint32_t child : {0U + node.left, 1U + node.left}) {
      const double taken = tree.next(node, row(0, node.feature)) == child ? 1 : 0;
      shares[child] = shares[at] * ((known >> node.feature & 1U) != 0 ? taken : tree.cover_ratio(at, child));
    }
  }
  return sum;
}

TEST(Shap, PathDependentValuesAreThoseOfEveryCoalition) {
  const Example example(300, 0);
  const Matrix x = example.x.view().slice(0, 35);
  std::vector<double> expected;
  for (std::size_t row = 0; row < x.rows; ++row) {
    const auto worth = [&](unsigned known) {
      double sum = 0;
      for (const Tree& tree : example.forest.trees) sum += expectation(tree, x.slice(row, 1), known);
      return sum / example.forest.divisor;
    };
    std::ranges::copy(shapley(worth), std::back_inserter(expected));
  }
  on_every_target([&] {
    std::vector<double> values(expected.size());
    shap_values(example.forest, x, values, Job(2));
    EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-12), expected));
    std::vector<double> pairs(values.size() * kWidth);
    shap_interactions(example.forest, x, pairs, Job(2));
    for (std::size_t cell = 0; cell < pairs.size(); ++cell) values[cell / kWidth] -= pairs[cell];
    EXPECT_THAT(values, testing::Each(testing::DoubleNear(0, 1e-12)));
  });
}

TEST(Shap, InterventionalValuesAreThoseOfEveryCoalition) {
  const Example example(300, 0);
  const Matrix background = example.x.view().slice(100, 20);
  for (std::size_t row = 0; row < 10; ++row) {
    const auto worth = [&](unsigned known) {
      Dense mixed(background.rows, kWidth);
      for (std::size_t j = 0; j < kWidth; ++j) {
        for (std::size_t i = 0; i < mixed.rows(); ++i)
          mixed(i, j) = (known >> j & 1U) != 0 ? example.x(row, j) : background(i, j);
      }
      const Dense predicted = predict(example.forest, mixed.view(), Job(1));
      return std::reduce(predicted.values().begin(), predicted.values().end()) / 20;
    };
    std::vector<double> values(kWidth);
    interventional_shap(example.forest, example.x.view().slice(row, 1), background, values, Job(2));
    EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-12), shapley(worth)));
  }
}

}  // namespace
}  // namespace tamis
