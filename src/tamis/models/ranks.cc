#include "tamis/models/ranks.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cmath>

#include "tamis/base/error.h"

namespace tamis {
namespace {

constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;

// Bits that sort as the numbers do.
std::uint64_t to_ordered(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

double from_ordered(std::uint64_t bits) { return std::bit_cast<double>((bits & kSign) != 0 ? bits ^ kSign : ~bits); }

// Flags, counts and other small whole numbers need no sort. Returns false for anything else.
bool rank_by_counting(const Matrix& matrix, std::size_t j, RankedColumn& column) {
  constexpr std::size_t kLargest = 1023;
  std::uint32_t* ranks = column.ranks.writable();
  std::vector<std::uint32_t> rank_of(kLargest + 1);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const double value = matrix(row, j);
    if (std::isnan(value) || value < 0 || value > kLargest) return false;
    ranks[row] = static_cast<std::uint32_t>(value);
    if (ranks[row] != value) return false;
    rank_of[ranks[row]] = 1;
  }
  std::vector<double> values;
  for (std::size_t value = 0; value <= kLargest; ++value) {
    if (std::exchange(rank_of[value], values.size()) != 0) values.push_back(static_cast<double>(value));
  }
  for (std::size_t row = 0; row < matrix.rows; ++row) ranks[row] = rank_of[ranks[row]];
  column.values = Buffer<double>::copy_of(values);
  return true;
}

RankedColumn rank_column(const Matrix& matrix, std::size_t j) {
  RankedColumn column{.ranks = Buffer<std::uint32_t>(matrix.rows)};
  if (rank_by_counting(matrix, j, column)) return column;
  std::uint32_t* ranks = column.ranks.writable();
  std::vector<hwy::K64V64> known;
  known.reserve(matrix.rows);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const double value = matrix(row, j);
    if (std::isinf(value)) fail("column {} is infinite at row {}", j + 1, row + 1);
    ranks[row] = kGapRank;
    if (!std::isnan(value)) known.push_back({.value = row, .key = to_ordered(value)});
  }
  hwy::VQSort(known.data(), known.size(), hwy::SortAscending());
  Buffer<double> values(known.size());
  std::uint32_t distinct = 0;
  for (std::size_t i = 0; i < known.size(); ++i) {
    distinct += i == 0 || known[i].key != known[i - 1].key ? 1 : 0;
    values.writable()[distinct - 1] = from_ordered(known[i].key);
    ranks[known[i].value] = distinct - 1;
  }
  column.values = values.slice(0, distinct);
  column.has_gaps = known.size() < matrix.rows;
  return column;
}

}  // namespace

std::vector<RankedColumn> rank_columns(const Matrix& matrix, const Job& job) {
  constexpr std::size_t kMostRows = std::size_t{1} << 30U;
  if (matrix.rows > kMostRows) fail("a forest takes at most {} rows", kMostRows);
  std::vector<RankedColumn> columns(matrix.width());
  job.for_each(columns.size(), [&](std::size_t j) { columns[j] = rank_column(matrix, j); });
  return columns;
}

RankedTable::RankedTable(std::vector<RankedColumn> ranked, const Job& job)
    : columns(std::move(ranked)), rows(columns.empty() ? 0 : columns[0].ranks.size()), by_row(rows * columns.size()) {
  constexpr std::size_t kBlock = 64;
  const std::size_t width = columns.size();
  job.for_each((rows + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t last = std::min(rows, (block + 1) * kBlock);
    for (std::size_t j = 0; j < width; ++j) {
      const std::uint32_t* ranks = columns[j].ranks.data();
      std::uint32_t* out = by_row.writable() + j;
      for (std::size_t row = block * kBlock; row < last; ++row) out[row * width] = ranks[row];
    }
  });
}

}  // namespace tamis
