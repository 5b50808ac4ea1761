#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tamis/table/column.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

std::vector<std::string> spelt(const Column& column) {
  std::vector<std::string> cells(size(column));
  for (std::size_t row = 0; row < cells.size(); ++row) append_cell(column, row, cells[row]);
  return cells;
}

TEST(SparseColumn, ActsAsItsDenseForm) {
  const Column sparse = SparseReals{6, Buffer<std::uint32_t>::copy_of(std::vector<std::uint32_t>{0, 3, 4}),
                                    Reals::copy_of(std::vector{1.5, kGap, -2.0})};
  const Column dense = Reals::copy_of(std::vector{1.5, 0.0, 0.0, kGap, -2.0, 0.0});
  EXPECT_THAT(spelt(sparse), testing::ElementsAre("1.5", "0", "0", "", "-2", "0"));
  EXPECT_EQ(spelt(to_reals(sparse)), spelt(dense));
  EXPECT_EQ(count_gaps(sparse), 1U);
  for (std::size_t first = 0; first <= 6; ++first) {
    for (std::size_t count = 0; first + count <= 6; ++count)
      EXPECT_EQ(spelt(slice(sparse, first, count)), spelt(slice(dense, first, count)));
  }
  const std::vector<std::uint32_t> rows = {4, 4, 1, 0};
  EXPECT_EQ(spelt(take(sparse, rows)), spelt(take(dense, rows)));
  EXPECT_EQ(spelt(concatenate(std::vector{sparse, dense})), spelt(concatenate(std::vector{dense, dense})));
  std::vector<std::uint64_t> hashes(6);
  std::vector<std::uint64_t> expected(6);
  hash_cells(sparse, hashes);
  hash_cells(dense, expected);
  EXPECT_EQ(hashes, expected);
}

}  // namespace
}  // namespace tamis
