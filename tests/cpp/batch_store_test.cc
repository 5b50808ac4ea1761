#include "tamis/table/batch_store.h"

#include "helpers.h"

namespace tamis {
namespace {

constexpr std::size_t kBatchRows = 50'000;
constexpr std::size_t kRows = 20 * kBatchRows;

// Every cell holds its row. The second column turns from integers to reals halfway.
Batch rows_from(std::size_t first) {
  const auto row_at = [&](std::size_t row) { return static_cast<std::int64_t>(first + row); };
  const Integers rows = Integers::generate(kBatchRows, row_at);
  const Reals reals = to_reals(rows);
  return {.rows = kBatchRows,
          .columns = {reals, first < kRows / 2 ? Column(rows) : reals, Times{rows, 1000}, rows},
          .lines = rows};
}

// The source believes that it has `factor` times its rows. With a factor of 0, it does not know.
std::vector<Batch> stored(std::size_t rows, double factor) {
  BatchStore store;
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    Batch batch = rows_from(first);
    const double share = static_cast<double>(first + kBatchRows) / static_cast<double>(rows);
    batch.share_fetched = factor == 0 ? 0 : std::min(1.0, share / factor);
    store.add(std::move(batch), true);
  }
  return std::move(store).release();
}

TEST(BatchStore, KeepsEveryCellHoweverTheRowsWereGuessed) {
  const Reals expected = Reals::generate(kRows, [](std::size_t row) { return static_cast<double>(row); });
  for (const double factor : {0.0, 0.1, 1.0, 1e9}) {
    std::vector<Batch> parts = stored(kRows, factor);
    const Reals first = std::get<Reals>(parts[0].columns[0]);
    const Batch whole = concatenate(std::move(parts), Job(2));
    for (const Column& column : {whole.columns[0], whole.columns[1], Column(std::get<Times>(whole.columns[2]).ticks),
                                 whole.columns[3], Column(whole.lines)})
      EXPECT_TRUE(std::ranges::equal(to_reals(column), expected));
    const bool is_copied = std::get<Reals>(whole.columns[0]).data() != first.data();
    EXPECT_EQ(is_copied, factor == 0);
  }
}

TEST(BatchStore, MakesNoRoomForAShortTableThatSeemsLong) {
  const std::vector<Batch> parts = stored(2 * kBatchRows, 1e9);
  EXPECT_NE(std::get<Reals>(parts[0].columns[0]).owner(), std::get<Reals>(parts[1].columns[0]).owner());
}

}  // namespace
}  // namespace tamis
