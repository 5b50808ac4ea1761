#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/explain/gini.h"
#include "tamis/models/presets.h"
#include "tamis/select/shadows.h"

namespace tamis {
namespace {

constexpr std::size_t kFirstStream = 40;   // Of random numbers for shuffling. The trees take those before it.
constexpr std::size_t kFewestShadows = 5;  // The best of fewer is too easy to beat.

RankedColumn shuffled(const RankedColumn& column, std::span<const std::uint32_t> order, Buffer<std::uint32_t> room) {
  std::ranges::transform(order, room.writable(),
                         [ranks = column.ranks.data()](std::uint32_t row) { return ranks[row]; });
  RankedColumn shadow = column;
  shadow.ranks = std::move(room);
  return shadow;
}

// The importance of each group, and then of each shadow.
std::vector<double> play_round(const GroupedMatrix& x, const std::vector<RankedColumn>& ranked, const Labels& labels,
                               std::uint64_t seed, const Job& job) {
  const std::size_t copies = (kFewestShadows + x.groups - 1) / x.groups;
  const std::size_t width = ranked.size();
  std::vector<RankedColumn> columns = ranked;
  columns.resize(width * (1 + copies));
  for (std::size_t copy = 1; copy <= copies; ++copy) {
    const std::vector<std::uint32_t> order = Random(mix(seed, kFirstStream + copy)).permutation(x.matrix.rows);
    const Buffer<std::uint32_t> room(width * order.size());
    job.for_each(width, [&](std::size_t j) {
      columns[copy * width + j] = shuffled(ranked[j], order, room.slice(j * order.size(), order.size()));
    });
  }
  const Matrix shape{x.matrix.rows, std::vector<const double*>(columns.size())};
  const ForestOptions options = forest_options(ForestPreset::shadow_test, {{shape}, labels, seed});
  const std::vector<double> by_column = gini_importance(
      train_forest(RankedTable(std::move(columns), job, options.tree.max_features), labels, options, job));
  std::vector<double> by_group(x.groups * (1 + copies));
  for (std::size_t j = 0; j < by_column.size(); ++j)
    by_group[j / width * x.groups + x.group_of[j % width]] += by_column[j];
  return by_group;
}

}  // namespace

std::vector<ForestTrial> forest_trials(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed,
                                       const Job& job) {
  const std::vector<RankedColumn> ranked = rank_columns(x.matrix, job);
  const int rounds = ForestTrial::rounds_for(x.matrix.rows);
  std::vector trials(x.groups, ForestTrial{rounds});
  const auto settled = [](const ForestTrial& trial) {
    return trial.rejected() || trial.hits > trial.planned - trial.decisive();
  };
  for (int round = 0; round < rounds; ++round) {
    if (std::ranges::all_of(trials, settled) && std::ranges::any_of(trials, &ForestTrial::confirmed)) break;
    const std::vector<double> importance =
        play_round(x, ranked, labels, mix(seed, static_cast<std::uint64_t>(round)), job);
    const auto shadows = importance.begin() + static_cast<std::ptrdiff_t>(x.groups);
    const double bar = *std::max_element(shadows, importance.end());
    const double real = std::accumulate(importance.begin(), shadows, 0.0);
    for (std::size_t group = 0; group < x.groups; ++group) {
      ForestTrial& trial = trials[group];
      trial.hits += importance[group] > bar ? 1 : 0;
      trial.importance += ((real > 0 ? importance[group] / real : 0) - trial.importance) / ++trial.rounds;
    }
    job.advance();
  }
  return trials;
}

}  // namespace tamis
