// Boosted trees, and the measures that score them. The rows are made up.
#include <numeric>

#include "helpers.h"
#include "tamis/models/boosted.h"
#include "tamis/models/boosted/histogram_tree.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/metrics.h"

namespace tamis {
namespace {

GroupedMatrix ungrouped(const Dense& x, std::vector<std::size_t> categories = {}) {
  GroupedMatrix grouped{x.view(), std::vector<std::size_t>(x.width()), x.width(), std::move(categories)};
  std::iota(grouped.group_of.begin(), grouped.group_of.end(), 0);
  return grouped;
}

TEST(HistogramGrower, FindsTheSplitThatTryingEveryOneFinds) {
  Random random(1);
  Dense x(200, 3);
  for (double& value : x.values()) value = random.below(10) == 0 ? kGap : random.below(12);
  std::vector<Derivatives> derivatives(x.rows());
  for (std::size_t row = 0; row < x.rows(); ++row)
    derivatives[row] = {static_cast<float>(normal(random) + (x(row, 1) > 4 ? 0 : 1)), 1};
  double best = 0;
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (int cut = 0; cut < 24; ++cut) {
      std::array<Derivatives, 2> sides;
      for (std::size_t row = 0; row < x.rows(); ++row) {
        Derivatives& side = sides[(std::isnan(x(row, j)) ? cut >= 12 : x(row, j) > cut % 12) ? 1 : 0];
        side = side + derivatives[row];
      }
      const auto merit = [](Derivatives sums) { return double{sums.slope * sums.slope / (sums.curvature + 1)}; };
      if (std::min(sides[0].curvature, sides[1].curvature) >= 20)
        best = std::max(best, merit(sides[0]) + merit(sides[1]) - merit(sides[0] + sides[1]));
    }
  }
  std::vector<std::uint32_t> rows(x.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<BinnedColumn> columns = bin_columns(ungrouped(x), rows, 32, Job(1));
  EXPECT_NEAR(HistogramGrower(columns, {0, 1, 2}, x.rows()).grow(derivatives, rows, {})[0].gain, best, 1e-3);
  EXPECT_NEAR(root_gains(columns, derivatives, {})[1], best, 1e-3);
}

TEST(Boosted, LearnsLevelsAndGapsAmongManyColumnsAndRepeatsExactly) {
  Random random(2);
  Dense x = normal_matrix(3000, 150, random);
  std::vector<double> y(x.rows());
  for (std::size_t row = 0; row < x.rows(); ++row) {
    x(row, 140) = random.below(30);
    if (random.below(4) == 0) x(row, 70) = kGap;
    y[row] = 1e200 * (std::fmod(x(row, 140), 3) + (std::isnan(x(row, 70)) ? 2 : 0) + std::abs(x(row, 5)));
  }
  TrainingSet set{ungrouped(x, {140}), {std::span(y).first(2000)}};
  set.x.matrix = x.view().slice(0, 2000);
  const auto predicted = [&](int threads) {
    return train_boosted_baseline(set, Job(threads))->predict(x.view().slice(2000, 1000), Job(threads));
  };
  EXPECT_GT(r_squared(std::span(y).subspan(2000), predicted(1).column(0)), 0.97);
  EXPECT_EQ(predicted(1).values(), predicted(2).values());
}

TEST(Separation, IsWhatCountingGives) {
  const std::vector<double> truth = {0, 1, 0, 1, 1, 0};
  const Dense scores(6, {0, 0, 0, 0, 0, 0, 0.1, 0.4, 0.4, 0.9, 0.2, 0.3});
  const Separation found = separation_of({truth, 2}, scores.view());
  EXPECT_DOUBLE_EQ(found.auc, 6.5 / 9);
  EXPECT_DOUBLE_EQ(found.pr_auc, (1 + 2.0 / 3 + 3.0 / 5) / 3);
  EXPECT_DOUBLE_EQ(found.ks, 1.0 / 3);
  EXPECT_DOUBLE_EQ(separation_of({truth, 2}, scores.view(), std::vector<double>{1, 1, 0, 1, 2, 1}).auc, 6.0 / 8);
}

}  // namespace
}  // namespace tamis
