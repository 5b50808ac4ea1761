// Columns cut into a few bins, which is all that boosted trees see of them.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"

namespace tamis {

struct BinnedColumn {
  std::vector<std::uint8_t> bins;  // For each row.
  std::size_t count = 0;           // Of the bins. The last is that of gaps.
  // Of numbers: for each bin of values, the greatest that goes in it. The last is infinite.
  std::vector<double> tops;
  // Of a category: the code in each bin. Rare levels share one more bin.
  std::vector<std::uint32_t> levels;
  bool is_category = false;
  bool has_gaps = false;
  std::uint8_t commonest = 0;
  std::size_t other_rows = 0;  // Those outside that bin.

  std::uint8_t gap_bin() const { return static_cast<std::uint8_t>(count - 1); }
};

// Numbers get about `most` bins of equal counts, which may be up to 250. Row i of the result is `rows[i]`.
std::vector<BinnedColumn> bin_columns(const GroupedMatrix& x, std::span<const std::uint32_t> rows, std::size_t most,
                                      const Job& job);

}  // namespace tamis
