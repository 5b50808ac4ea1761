// Selection against shadows: shuffled copies of the columns, which look the same and can know nothing of the target.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/models/labels.h"

namespace tamis {

// Boruta's test (Kursa and Rudnicki, 2010). In each round, a group scores a hit if its Gini importance in a shallow
// forest is above that of every group's shadow. It finds interactions and curves.
struct ForestTrial {
  // With many rows an effect shows plainly, and a round takes long, so there are fewer.
  static constexpr int rounds_for(std::size_t rows) { return rows < 700 ? 15 : rows < 2500 ? 10 : 5; }

  int planned = 0;
  int hits = 0;
  int rounds = 0;         // Rounds end once they cannot change the outcome.
  double importance = 0;  // Its mean share of the real columns' importance.

  int decisive() const { return 4 * planned / 5; }  // Hits, or misses.
  bool rejected() const { return rounds - hits >= decisive(); }
  bool confirmed() const { return hits >= decisive(); }
};

std::vector<ForestTrial> forest_trials(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed,
                                       const Job& job);

inline constexpr int kLassoDraws = 9;

// For each group, the number of draws of shadows in which it enters the Lasso path before any of them. It finds faint
// linear effects. Classes are fitted one against the rest.
std::vector<int> lasso_wins(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed, const Job& job);

struct ShadowVerdict {
  ForestTrial forest;
  int lasso_wins = 0;

  bool wins_lasso() const { return 2 * lasso_wins > kLassoDraws; }
  bool passes() const { return !forest.rejected() || wins_lasso(); }
  // Among many columns of noise, one or two pass by luck. This much is rarely luck.
  bool is_clear_signal() const { return forest.confirmed() || lasso_wins == kLassoDraws; }
};

std::vector<ShadowVerdict> shadow_test(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed,
                                       const Job& job);

}  // namespace tamis
