// Trees compare values only by order, so each column is sorted once and replaced by its ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tamis/base/buffer.h"
#include "tamis/base/job.h"
#include "tamis/table/matrix.h"

namespace tamis {

inline constexpr std::uint32_t kGapRank = 0xffffffff;

struct RankedColumn {
  Buffer<std::uint32_t> ranks;  // For each row, the index of its value in `values`, or kGapRank.
  Buffer<double> values;        // The distinct values, rising.
  bool has_gaps = false;
  bool is_category = false;  // The values are the codes of levels.
};

// An infinite value is an error, as is one in `categories` that is not a whole number from 0.
std::vector<RankedColumn> rank_columns(const Matrix& matrix, const Job& job,
                                       std::span<const std::size_t> categories = {});

// Ranked columns, with a second copy by rows: the scattered rows of a small node then take one cache line each.
struct RankedTable {
  // There is no such copy if a node draws so few `features` that they would not share lines. 0 stands for all.
  RankedTable(std::vector<RankedColumn> ranked, const Job& job, std::size_t features = 0);

  std::vector<RankedColumn> columns;
  std::size_t rows;
  Buffer<std::uint32_t> by_row;
};

}  // namespace tamis
