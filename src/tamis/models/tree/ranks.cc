#include "tamis/models/tree/ranks.h"

#include <bit>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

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
  const Reals copy =
      matrix.stride == 1 ? Reals() : Reals::generate(matrix.rows, [&](std::size_t row) { return matrix(row, j); });
  const Sorted known = sort_values(copy.empty() ? matrix.column(j) : copy);
  const auto infinite = std::ranges::find_if(known.values, [](double value) { return std::isinf(value); });
  if (infinite != known.values.end())
    fail("column {} is infinite at row {}", j + 1,
         known.rows[static_cast<std::size_t>(infinite - known.values.begin())] + 1);
  column.has_gaps = known.rows.size() < matrix.rows;
  if (column.has_gaps) std::fill_n(ranks, matrix.rows, kGapRank);
  Buffer<double> values(known.rows.size());
  std::uint32_t distinct = 0;
  for (std::size_t i = 0; i < known.rows.size(); ++i) {
    distinct += i == 0 || known.values[i] != known.values[i - 1] ? 1 : 0;
    values.writable()[distinct - 1] = known.values[i];
    ranks[known.rows[i]] = distinct - 1;
  }
  column.values = values.slice(0, distinct);
  return column;
}

}  // namespace

std::vector<RankedColumn> rank_columns(const Matrix& matrix, const Job& job, std::span<const std::size_t> categories) {
  constexpr std::size_t kMostRows = std::size_t{1} << 30U;
  if (matrix.rows > kMostRows) fail("a forest takes at most {} rows", kMostRows);
  std::vector<RankedColumn> columns(matrix.width());
  job.for_each(columns.size(), [&](std::size_t j) { columns[j] = rank_column(matrix, j); });
  for (const std::size_t j : categories) {
    const auto is_code = [](double value) { return value >= 0 && value < 0x1p31 && value == std::floor(value); };
    if (j >= columns.size() || !std::ranges::all_of(columns[j].values, is_code))
      fail("column {} must hold the codes of levels, which are whole numbers from 0", j + 1);
    columns[j].is_category = true;
  }
  return columns;
}

RankedTable::RankedTable(std::vector<RankedColumn> ranked, const Job& job, std::size_t features)
    : columns(std::move(ranked)), rows(columns.empty() ? 0 : columns[0].ranks.size()) {
  if (features > 0 && columns.size() > 16 * features) return;
  by_row = Buffer<std::uint32_t>(rows * columns.size());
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
