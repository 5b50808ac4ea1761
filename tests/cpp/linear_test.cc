#include "tamis/models/linear.h"

#include <algorithm>

#include "helpers.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/models/validation/folds.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/models/validation/sample.h"
#include "tamis/select/shadows.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

// Correlated and centred, with a pair of near twins and a column that is the sum of two others.
struct Regression {
  Dense x;
  std::vector<double> y;

  Regression(std::size_t rows, std::size_t width) {
    Random random(rows);
    x = normal_matrix(rows, width, random);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t j = 1; j < width; ++j) x(row, j) += 0.8 * x(row, j - 1);
      x(row, 4) = x(row, 0) + 1e-3 * normal(random);
      x(row, 5) = x(row, 1) + x(row, 2);
      y.push_back(2 * x(row, 0) - x(row, 2) + normal(random));
    }
    for (std::size_t j = 0; j < width; ++j) to_z_scores(x.column(j), Moments(x.column(j)), x.column(j));
    to_z_scores(y, Moments(y), y);
  }

  double product(std::size_t j, std::span<const double> values) const {
    return std::inner_product(values.begin(), values.end(), x.column(j).begin(), 0.0);
  }

  std::vector<double> residuals(std::span<const double> coefficients, double intercept) const {
    std::vector<double> rest = y;
    for (std::size_t row = 0; row < y.size(); ++row) {
      for (std::size_t j = 0; j < x.width(); ++j) rest[row] -= coefficients[j] * x(row, j);
      rest[row] -= intercept;
    }
    return rest;
  }
};

// The objective is convex, so these conditions prove the optimum.
TEST(Lasso, MeetsTheConditionsForTheOptimumAlongThePath) {
  for (const Regression& data : {Regression(300, 12), Regression(40, 150)}) {
    LassoPath path(data.x.view(), data.y, Job());
    for (const double share : {1.0, 0.5, 0.1, 0.01, 0.001}) {
      const double penalty = share * path.largest_penalty();
      path.solve(penalty);
      const std::vector<double> residuals = data.residuals(path.coefficients(), 0);
      EXPECT_THAT(path.residuals(), testing::Pointwise(testing::DoubleNear(1e-12), residuals));
      for (std::size_t j = 0; j < data.x.width(); ++j) {
        const double slope = data.product(j, residuals) / static_cast<double>(data.y.size());
        const double coefficient = path.coefficients()[j];
        EXPECT_NEAR(
            slope, coefficient == 0 ? std::clamp(slope, -penalty, penalty) : std::copysign(penalty, coefficient), 1e-8);
        EXPECT_TRUE(share < 1 || coefficient == 0);
      }
    }
  }
}

TEST(Ridge, SolvesTheNormalEquationsWhetherTallOrWide) {
  for (Regression data : {Regression(60, 8), Regression(15, 40)}) {
    for (double& value : data.x.values()) value += 3;
    const LinearModel model = fit_ridge(data.x.view(), data.y, std::array{2.0}, Job());
    const std::vector<double> residuals = data.residuals(model.coefficients.column(0), model.intercepts[0]);
    EXPECT_NEAR(std::accumulate(residuals.begin(), residuals.end(), 0.0), 0, 1e-9);
    for (std::size_t j = 0; j < data.x.width(); ++j)
      EXPECT_NEAR(data.product(j, residuals), 2 * model.coefficients(j, 0), 1e-9);
  }
}

TEST(Ridge, ChoosesThePenaltyThatRefittingWithoutEachRowChooses) {
  const std::vector<double> penalties = {0.01, 0.1, 0.3, 1, 3, 10, 30, 100};
  for (Regression data : {Regression(30, 10), Regression(16, 25)}) {
    const std::size_t last = data.y.size() - 1;
    std::vector<double> errors(penalties.size());
    for (std::size_t turn = 0; turn <= last; ++turn) {
      for (std::size_t j = 0; j < data.x.width(); ++j)
        std::ranges::rotate(data.x.column(j), data.x.column(j).begin() + 1);
      std::ranges::rotate(data.y, data.y.begin() + 1);
      for (std::size_t a = 0; a < penalties.size(); ++a) {
        const LinearModel model =
            fit_ridge(data.x.view().slice(0, last), std::span(data.y).first(last), {&penalties[a], 1}, Job(1));
        errors[a] += std::pow(data.residuals(model.coefficients.column(0), model.intercepts[0])[last], 2);
      }
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(errors) - errors.begin());
    EXPECT_EQ(fit_ridge(data.x.view(), data.y, penalties, Job()).penalty, penalties[best]);
  }
}

TEST(Logistic, WithoutAPenaltyGivesTheObservedLogOdds) {
  const std::vector<double> x = {0, 0, 0, 0, 1, 1, 1, 1, 1};
  const std::vector<double> y = {0, 0, 0, 1, 0, 1, 1, 1, 1};
  const LinearModel model = fit_logistic(as_matrix(x), {y, 2}, {.penalty = 0}, Job());
  EXPECT_NEAR(model.intercepts[0], std::log(1.0 / 3), 1e-6);
  EXPECT_NEAR(model.coefficients(0, 0), std::log(12.0), 1e-6);
}

TEST(Logistic, OfSeveralClassesReachesAZeroGradient) {
  Regression data(200, 8);
  for (double& value : data.y) value = std::clamp(std::floor(value + 1.5), 0.0, 2.0);
  const LinearModel model = fit_logistic(data.x.view(), {data.y, 3}, {.penalty = 0.5}, Job());
  Dense errors = class_probabilities(model, data.x.view(), Job());
  for (std::size_t row = 0; row < data.y.size(); ++row) errors(row, static_cast<std::size_t>(data.y[row])) -= 1;
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t j = 0; j < data.x.width(); ++j)
      EXPECT_NEAR(data.product(j, errors.column(k)), -0.5 * model.coefficients(j, k), 1e-5);
  }
}

TEST(Metrics, MatchWorkedExamples) {
  EXPECT_NEAR(r_squared(std::array{1.0, 2.0, 3.0}, std::array{1.0, 2.0, 4.0}), 0.5, 1e-15);
  const std::array truth = {0.0, 0.0, 1.0, 1.0};
  const std::array scores = {0.1, 0.4, 0.4, 0.8};
  EXPECT_EQ(area_under_curve({truth, 2}, {4, {scores.data(), scores.data()}}), 3.5 / 4);
  EXPECT_TRUE(std::isnan(area_under_curve({std::span(truth).first(2), 2}, {2, {scores.data(), scores.data()}})));
}

TEST(Folds, KeepEqualKeysTogetherAndSpreadARareClass) {
  std::vector<std::uint64_t> keys;
  std::vector<double> labels;
  for (std::uint64_t row = 0; row < 300; ++row) {
    keys.push_back(row % 150);
    labels.push_back(row % 150 < 6 ? 1 : 0);
  }
  const FoldPlan folds(keys, {labels, 2}, 3, 0);
  for (std::size_t row = 0; row < 150; ++row) EXPECT_EQ(folds.fold_of(row), folds.fold_of(row + 150));
  for (std::size_t fold = 0; fold < 3; ++fold) {
    const Split split = folds.split(fold, fold + 1);
    EXPECT_EQ(split.held_out.size(), 100);
    EXPECT_EQ(std::ranges::count_if(split.held_out, [&](std::uint32_t row) { return labels[row] == 1; }), 4);
  }
}

TEST(Sampler, KeepsARareClass) {
  const Batch rows{.rows = 100'000,
                   .target = Reals::generate(100'000, [](std::size_t row) { return row < 30 ? 1.0 : 0.0; }),
                   .keys = Buffer<std::uint64_t>::generate(100'000, std::identity())};
  const auto chosen = Sampler(std::array<std::size_t, 2>{99'970, 30}, 1000, 0).choose(rows);
  EXPECT_NEAR(static_cast<double>(chosen.size()), 1030, 120);
  EXPECT_EQ(chosen[29], 29);
}

TEST(Shadows, FindAnInteractionAndAFaintLinearEffectAmongNoise) {
  Random random(5);
  const Dense x = normal_matrix(3000, 23, random);
  std::vector<double> y(x.rows());
  for (std::size_t row = 0; row < y.size(); ++row)
    y[row] = 2 * x(row, 0) * x(row, 1) + 0.25 * x(row, 2) + normal(random);
  GroupedMatrix grouped{x.view(), std::vector<std::size_t>(x.width()), x.width()};
  std::iota(grouped.group_of.begin(), grouped.group_of.end(), 0);
  const auto verdicts = shadow_test(grouped, {y}, 0, Job());
  EXPECT_TRUE(verdicts[0].forest.confirmed() && verdicts[1].forest.confirmed());
  EXPECT_TRUE(verdicts[2].wins_lasso());
  EXPECT_LE(std::ranges::count_if(verdicts, &ShadowVerdict::passes), 3 + 4);
}

}  // namespace
}  // namespace tamis
