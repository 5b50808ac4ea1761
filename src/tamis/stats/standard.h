#pragma once

#include <algorithm>
#include <span>

#include "tamis/stats/moments.h"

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

}  // namespace tamis
