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

TEST(BatchStore, KeepsEveryCellHoweverTheRowsWereGuessed) {
  const Reals expected = Reals::generate(kRows, [](std::size_t row) { return static_cast<double>(row); });
  // Each is a guess at the first batch, and what it grows by with each further one.
  for (const auto& [guess, growth] :
       {std::pair<std::size_t, std::size_t>{0, 0}, {kRows, 0}, {kRows / 3, 0}, {5 * kRows, 0}, {0, kBatchRows}}) {
    BatchStore store;
    for (std::size_t i = 0; i < kRows / kBatchRows; ++i) store.add(rows_from(i * kBatchRows), guess + i * growth);
    std::vector<Batch> parts = std::move(store).release();
    const Reals first = std::get<Reals>(parts[0].columns[0]);
    const Batch whole = concatenate(std::move(parts), Job(2));
    for (const Column& column : {whole.columns[0], whole.columns[1], Column(std::get<Times>(whole.columns[2]).ticks),
                                 whole.columns[3], Column(whole.lines)})
      EXPECT_TRUE(std::ranges::equal(to_reals(column), expected));
    const bool is_copied = std::get<Reals>(whole.columns[0]).data() != first.data();
    EXPECT_EQ(is_copied, guess + growth == 0);
  }
}

}  // namespace
}  // namespace tamis
