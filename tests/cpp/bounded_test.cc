// States whose memory does not grow with the rows.
#include "helpers.h"
#include "tamis/stats/level_tally.h"
#include "tamis/stats/sketch.h"
#include "tamis/stats/timeline.h"

namespace tamis {
namespace {

TEST(Sketch, IsExactWhenSmallAndNearBeyond) {
  for (const std::size_t distinct : {50U, 30'000U}) {
    const Column values = Reals::generate(
        3 * distinct + 1, [&](std::size_t row) { return row == 0 ? kGap : static_cast<double>(row % distinct); });
    Sketch whole(1024);
    Sketch parts = whole;
    Sketch later = whole;
    const auto none = [](std::size_t) { return 0; };
    whole.update(values, none);
    parts.update(slice(values, 40, size(values) - 40), none);
    later.update(slice(values, 0, 40), none);
    parts.merge(later);
    const auto truth = static_cast<double>(distinct);
    EXPECT_NEAR(whole.distinct(), truth, distinct < 1024 ? 0 : 0.1 * truth);
    EXPECT_EQ(parts.distinct(), whole.distinct());
    EXPECT_DOUBLE_EQ(parts.equal_pairs(), 6 * whole.distinct());
  }
}

TEST(LevelTally, CountsEveryCommonLevelExactlyInAnyBatches) {
  constexpr std::size_t kCapacity = 30;
  Random random(1);
  const Column cells = to_levels(
      Integers::generate(5000, [&](std::size_t) { return static_cast<std::int64_t>(1 / (random.uniform() + 1e-4)); }));
  LevelCounts expected;
  add_level_counts(std::get<Levels>(cells), expected);
  ASSERT_GT(expected.size(), 3 * kCapacity);
  std::erase_if(expected, [](const auto& entry) { return entry.second * (kCapacity + 1) <= 5000; });
  for (const std::size_t rows : {10U, 500U, 5000U}) {
    LevelTally tally(kCapacity);
    for (bool known = false; !known; known = tally.end_pass()) {
      const LevelTally blank = tally;
      for (std::size_t first = 0; first < 5000; first += rows) {
        LevelTally part = blank;
        part.update(std::get<Levels>(slice(cells, first, rows)));
        tally.merge(part);
      }
    }
    EXPECT_EQ(tally.counts(), expected);
  }
}

TEST(Timeline, FillsBatchesAsItFillsTheWhole) {
  constexpr std::size_t kRows = 300;
  Random random(2);
  const Column time = Integers::generate(
      kRows, [&](std::size_t row) { return row % 41 == 7 ? kIntegerGap : static_cast<std::int64_t>(row * row / 90); });
  const Column groups = to_levels(Integers::generate(
      kRows, [&](std::size_t row) { return random.below(3) + static_cast<std::int64_t>(row / 100); }));
  const Column values =
      Reals::generate(kRows, [&](std::size_t) { return random.below(3) > 0 ? kGap : normal(random); });
  const auto timeline = [&](std::size_t first, std::size_t rows) {
    const Column own_time = slice(time, first, rows);
    const Levels own_groups = std::get<Levels>(slice(groups, first, rows));
    return Timeline(rows, &own_time, &own_groups);
  };
  for (const Neighbour method : {Neighbour::previous, Neighbour::next, Neighbour::nearest, Neighbour::linear}) {
    for (const LongestGap longest : {LongestGap(), LongestGap{.rows = 3}, LongestGap{.seconds = 30}}) {
      const Reals whole = std::get<Reals>(timeline(0, kRows).fill(values, method, longest));
      for (const std::size_t rows : {1U, 4U, 60U}) {
        GapRuns gap_runs;
        for (std::size_t first = 0; first < kRows; first += rows)
          ASSERT_TRUE(timeline(first, rows).carry_over(slice(values, first, rows), first / rows, gap_runs));
        std::vector<Column> parts;
        for (std::size_t first = 0; first < kRows; first += rows)
          parts.push_back(
              timeline(first, rows).fill(slice(values, first, rows), method, longest, &gap_runs, first / rows));
        const Reals joined = std::get<Reals>(concatenate(parts));
        EXPECT_THAT(std::vector(joined.begin(), joined.end()),
                    testing::Pointwise(testing::NanSensitiveDoubleEq(), std::vector(whole.begin(), whole.end())));
      }
    }
  }
  GapRuns gap_runs;
  ASSERT_TRUE(timeline(50, 50).carry_over(slice(values, 50, 50), 0, gap_runs));
  EXPECT_FALSE(timeline(0, 50).carry_over(slice(values, 0, 50), 1, gap_runs));
}

}  // namespace
}  // namespace tamis
