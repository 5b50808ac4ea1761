#include "tamis/select/shadows.h"

#include "tamis/base/random.h"

namespace tamis {

std::vector<ShadowVerdict> shadow_test(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed,
                                       const Job& job) {
  job.begin("Selecting columns", static_cast<std::size_t>(ForestTrial::rounds_for(x.matrix.rows)) + 1);
  std::vector<ForestTrial> trials;
  std::vector<int> wins;
  job.for_each(2, [&](std::size_t test) {
    if (test == 0) {
      trials = forest_trials(x, labels, mix(seed, test), job);
    } else {
      wins = lasso_wins(x, labels, mix(seed, test), job);
      job.advance();
    }
  });
  std::vector<ShadowVerdict> verdicts(x.groups);
  for (std::size_t group = 0; group < x.groups; ++group) verdicts[group] = {trials[group], wins[group]};
  return verdicts;
}

}  // namespace tamis
