// Entropy of columns whose values are taken for levels. Rows with a gap are left out.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

// A number from 0 for each distinct value, and kLevelGap for a gap.
struct Codes {
  std::vector<std::int32_t> of_row;
  std::vector<std::size_t> counts;
};

Codes codes_of(const Column& column);

// The same for up to `most` bins with about as many rows each. Equal values share one.
Codes quantile_bins(std::span<const double> values, std::size_t most);

// In nats, over the rows where both columns are known.
struct Entropies {
  std::size_t rows = 0;
  double x = 0;
  double y = 0;
  double joint = 0;

  double y_given_x() const { return std::max(0.0, joint - x); }
  double x_given_y() const { return std::max(0.0, joint - y); }
  double mutual() const { return std::clamp(x + y - joint, 0.0, std::min(x, y)); }
};

Entropies entropies_of(const Codes& x, const Codes& y);

// −Σ p ln p and 1 − Σ p², which are 0 without rows.
double entropy_of(std::span<const std::size_t> counts);
double gini_of(std::span<const std::size_t> counts);

}  // namespace tamis
