#pragma once

#include <algorithm>
#include <span>

#include "tamis/stats/moments.h"

namespace tamis {

// Writes z-scores by `moments`, with 0 for a gap and throughout a constant column: the form that linear models take.
inline void to_z_scores(std::span<const double> values, const Moments& moments, std::span<double> out) {
  if (moments.deviation() == 0) {
    std::ranges::fill(out, 0);
    return;
  }
  standardise(values, moments.mean(), moments.deviation(), out.data());
  fill_gaps(out, 0, out.data());
}

}  // namespace tamis
