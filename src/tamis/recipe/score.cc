#include "tamis/recipe/score.h"

#include <algorithm>
#include <cmath>

#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr double kNegligible = 0.005;
constexpr double kWorthSaying = 0.02;

}  // namespace

double Scores::mean() const { return Moments(parts).mean(); }

double Scores::spread() const {
  const auto count = static_cast<double>(parts.size());
  return count < 2 ? 0 : Moments(parts).deviation() * std::sqrt(count / (count - 1));
}

const ModelScores& Score::best_with_all() const {
  return *std::ranges::max_element(models, {}, [](const ModelScores& scores) { return scores.all.mean(); });
}

const ModelScores& Score::best_with_selected() const {
  return *std::ranges::max_element(models, {}, [](const ModelScores& scores) { return scores.selected.mean(); });
}

// A difference counts if it is over twice its own standard error, the same rows being behind both scores.
Verdict Score::verdict() const {
  const std::vector<double>& all = best_with_all().all.parts;
  Scores gains = best_with_selected().selected;
  gains.parts.resize(std::min(gains.parts.size(), all.size()));
  for (std::size_t i = 0; i < gains.parts.size(); ++i) gains.parts[i] -= all[i];
  const double error = gains.spread() / std::sqrt(static_cast<double>(gains.parts.size()));
  if (std::abs(gains.mean()) <= std::max(kNegligible, 2 * error))
    return std::abs(gains.mean()) > kWorthSaying ? Verdict::unclear : Verdict::no_difference;
  return gains.mean() > 0 ? Verdict::selection_gains : Verdict::selection_loses;
}

}  // namespace tamis
