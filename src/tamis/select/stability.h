// Stability selection (Meinshausen and Bühlmann, 2010), on complementary halves of the rows (Shah and Samworth, 2013).
#pragma once

#include <cmath>
#include <vector>

#include "tamis/select/rankings.h"

namespace tamis {

// For each group, the share of the halves in which it is among the first `picks` to enter the Lasso path.
std::vector<double> selection_shares(const RankingProblem& problem, std::size_t picks, std::size_t halves);

inline std::size_t usual_picks(std::size_t groups) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::sqrt(0.8 * static_cast<double>(groups))));
}

// The most groups of noise that are expected to reach a share of `threshold`, which is above a half.
inline double false_pick_bound(std::size_t picks, std::size_t groups, double threshold) {
  return static_cast<double>(picks * picks) / (2 * threshold - 1) / static_cast<double>(groups);
}

}  // namespace tamis
