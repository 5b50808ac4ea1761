#pragma once

#include <algorithm>
#include <span>

#include "tamis/base/buffer.h"
#include "tamis/stats/moments.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Writes z-scores by `moments`, with 0 for a gap and throughout a constant column: the form that linear models take.
inline void to_z_scores(std::span<const double> values, const Moments& moments, std::span<double> out) {
  const double deviation = moments.deviation();
  if (deviation == 0) {
    std::ranges::fill(out, 0);
  } else if (deviation > 1e-290 && deviation < 1e290) {
    shift_and_stretch(values, moments.mean(), 1 / deviation, out.data());  // Dividing takes three times as long.
  } else {
    standardise(values, moments.mean(), deviation, out.data());
    fill_gaps(out, 0, out.data());
  }
}

// The same for several columns of so many rows, side by side.
inline Dense z_scores_of(std::span<const Buffer<double>> columns, std::size_t rows) {
  Dense cells(rows, columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) to_z_scores(columns[j], Moments(columns[j]), cells.column(j));
  return cells;
}

}  // namespace tamis
