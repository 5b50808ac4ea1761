// Measures of columns, and whole jobs on them. The rows are made up.
#include <set>

#include <nlohmann/json.hpp>

#include "helpers.h"
#include "tamis/report/charts.h"
#include "tamis/select/methods.h"
#include "tamis/select/shadows.h"
#include "tamis/stats/neighbours.h"

namespace tamis {
namespace {

// Columns of zeros change no path, and make the table too wide for the classes to share its products.
TEST(LassoWins, AreTheSameFromProductsAsFromRows) {
  constexpr std::size_t kRows = 900;
  constexpr std::size_t kWidth = 30;
  Random random(0);
  const Dense cells = normal_matrix(kRows, kWidth, random);
  std::vector<double> classes(kRows);
  for (std::size_t row = 0; row < kRows; ++row) {
    double sum = normal(random);
    for (std::size_t j = 0; j < kWidth; ++j) sum += 0.005 * static_cast<double>(j) * cells(row, j);
    classes[row] = sum < -0.5 ? 0 : sum < 1 ? 1 : 3;
  }
  const std::vector<double> zeros(kRows);
  const auto wins_among = [&](std::size_t width) {
    GroupedMatrix x{.matrix = cells.view(), .group_of = std::vector<std::size_t>(width), .groups = width};
    x.matrix.columns.resize(width, zeros.data());
    std::iota(x.group_of.begin(), x.group_of.end(), 0);
    std::vector<int> wins = lasso_wins(x, {classes, 4}, 1, Job(2));
    wins.resize(kWidth);
    return wins;
  };
  const std::vector<int> wins = wins_among(kWidth);
  EXPECT_EQ(wins, wins_among(100));
  EXPECT_GT(std::set(wins.begin(), wins.end()).size(), 3);
}

TEST(Neighbours, AreThoseOfComparingEveryPair) {
  Random random(1);
  const Dense points = normal_matrix(333, 2, random);
  on_every_target([&] {
    const Axis x(points.column(0));
    const Radii found = find_radii(x, Axis(points.column(1)), 3);
    std::vector<std::uint32_t> counts(points.rows());
    x.count_within(found.x, found.radius.data(), counts.data());
    for (std::size_t i = 0; i < points.rows(); ++i) {
      std::vector<double> distances;
      std::size_t within = 0;
      for (std::size_t row = 0; row < points.rows(); ++row) {
        distances.push_back(std::max(std::abs(points(row, 0) - found.x[i]), std::abs(points(row, 1) - found.y[i])));
        within += std::abs(points(row, 0) - found.x[i]) < found.radius[i] ? 1 : 0;
      }
      std::ranges::sort(distances);
      EXPECT_EQ(found.radius[i], distances[3]);
      EXPECT_EQ(counts[i], within);
    }
  });
}

class Selecting : public testing::TestWithParam<std::string> {};

TEST_P(Selecting, KeepsTheOneColumnThatMattersAndReportsIt) {
  constexpr std::size_t kRows = 150;
  Random random(2);
  const auto numbers = [&] {
    return Reals::generate(kRows, [&](std::size_t row) { return row % 31 == 7 ? kGap : normal(random); });
  };
  const Reals signal = numbers();
  const auto words = [&](const auto& is_first) {
    return Texts::generate(kRows, [&](std::size_t row) { return std::string_view(is_first(row) ? "北" : "南"); });
  };
  const Batch rows{.rows = kRows,
                   .columns = {numbers(), signal, numbers(), words([&](std::size_t) { return random.below(2) == 0; }),
                               words([&](std::size_t row) { return signal[row] + normal(random) / 2 > 0; })}};
  MemorySource source({"a", "signal", "b", "side", "y"}, rows);
  const Plan plan = automatic_plan({.target = "y"}, {.select = GetParam(), .count = 1});
  const Prepared prepared = prepare(source, plan, Extras::score_and_sample, Job(2));
  EXPECT_THAT(prepared.recipe->selected_columns(), testing::ElementsAre("signal"));
  const Report report = make_report(prepared, "made up");
  EXPECT_GT(Json::parse(report_json(report, report_charts(prepared, report, Job(2))))["score"]["selected"], 0.8);
}

std::vector<std::string> methods_with_a_count() {
  std::vector<std::string> methods = selection_methods();
  std::erase(methods, "correlation");
  return methods;
}

INSTANTIATE_TEST_SUITE_P(EveryMethod, Selecting, testing::ValuesIn(methods_with_a_count()));

}  // namespace
}  // namespace tamis
