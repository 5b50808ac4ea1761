#include "tamis/select/tree_screen.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <hwy/contrib/sort/vqsort.h>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/additive.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/folds.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kBins = 8;
constexpr std::size_t kEdgeRows = 256;

// The last is that of gaps.
std::vector<std::uint8_t> bins_of(std::span<const double> values) {
  std::vector<double> sample;
  for (std::size_t i = 0, step = std::max<std::size_t>(1, values.size() / kEdgeRows); i < values.size(); i += step) {
    if (!std::isnan(values[i])) sample.push_back(values[i]);
  }
  hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
  std::vector<double> edges;
  for (std::size_t bin = 1; bin < kBins && !sample.empty(); ++bin) {
    const auto edge = std::max(sample.begin() + static_cast<std::ptrdiff_t>(bin * sample.size() / kBins),
                               std::ranges::upper_bound(sample, edges.empty() ? sample[0] : edges.back()));
    if (edge != sample.end()) edges.push_back(*edge);
  }
  std::vector<double> places(values.size());
  count_edges(values, edges, places.data());
  fill_gaps(places, kBins, places.data());
  return {places.begin(), places.end()};
}

struct BinSums {
  double rows = 0;
  double sum = 0;
  double squares = 0;
};

std::array<BinSums, kBins + 1> sums_in(std::span<const std::uint8_t> bins, std::span<const double> residuals) {
  std::array<BinSums, kBins + 1> sums;
  for (std::size_t row = 0; row < bins.size(); ++row) {
    BinSums& own = sums[bins[row]];
    own = {own.rows + 1, own.sum + residuals[row], own.squares + residuals[row] * residuals[row]};
  }
  return sums;
}

void remove_means(std::span<const std::uint8_t> bins, std::span<double> residuals) {
  const auto sums = sums_in(bins, residuals);
  for (std::size_t row = 0; row < residuals.size(); ++row) residuals[row] -= sums[bins[row]].sum / sums[bins[row]].rows;
}

// Each bin is judged by its own spread, so that a few wild rows prove nothing.
BinnedEffect effect_in(std::span<const std::uint8_t> bins, std::span<const double> residuals) {
  double statistic = 0;
  double degrees = 0;
  double gain = 0;
  const double variance = dot(residuals, residuals) / static_cast<double>(residuals.size());
  for (const BinSums& own : sums_in(bins, residuals)) {
    if (own.rows < 5 || own.squares == 0) continue;
    statistic += own.sum * own.sum / std::max(own.squares, own.rows * variance / 2);
    gain += (own.sum * own.sum - own.squares) / own.rows;
    ++degrees;
  }
  if (degrees < 2) return {};
  return {chi_square_z(statistic, degrees - 1), gain / static_cast<double>(bins.size())};
}

// Each row's prediction by trees that were grown on the other half.
std::vector<double> held_out_predictions(const TrainingSet& set, const Job& job) {
  const FoldPlan plan(set.keys, set.labels, 2, set.seed);
  std::vector<double> predicted(set.x.matrix.rows);
  job.for_each(2, [&](std::size_t half) {
    const Split split = plan.split(half, half + 1);
    if (split.training.size() < 10 || split.held_out.empty()) return;
    const Dense cells = take_rows(set.x.matrix, split.training);
    const Dense labels = take_rows(as_matrix(set.labels.values), split.training);
    TrainingSet own{set.x, {labels.values(), set.labels.classes}, set.seed};
    own.x.matrix = cells.view();
    const Dense found =
        train_quick_boosted(own, Job(1))->predict(take_rows(set.x.matrix, split.held_out).view(), Job(1));
    for (std::size_t i = 0; i < found.rows(); ++i) predicted[split.held_out[i]] = found(i, found.width() - 1);
  });
  return predicted;
}

}  // namespace

BinnedEffect binned_effect(std::span<const double> values, std::span<const double> residuals) {
  return effect_in(bins_of(values), residuals);
}

TreeScreen::TreeScreen(const TrainingSet& set, Job job)
    : predicted_(held_out_predictions(set, job)), residuals_(predicted_.size()), job_(std::move(job)) {
  to_z_scores(predicted_, Moments(predicted_), predicted_);
  to_z_scores(set.labels.values, Moments(set.labels.values), residuals_);
  remove_line(predicted_, residuals_);
}

void TreeScreen::allow_for(std::span<const double> values) {
  const std::vector<std::uint8_t> bins = bins_of(values);
  if (effect_in(bins, residuals_).z > 1) remove_means(bins, residuals_);
}

bool TreeScreen::finds_more_than(std::span<const double> linear, std::span<const Reals> candidates) const {
  std::vector<double> own(linear.size());
  to_z_scores(linear, Moments(linear), own);
  remove_line(predicted_, own);
  std::vector<double> left = residuals_;
  remove_line(own, left);
  std::vector<double> effects(candidates.size());
  job_.for_each(effects.size(), [&](std::size_t j) { effects[j] = binned_effect(candidates[j], left).z; });
  return std::ranges::any_of(effects, [&](double z) { return z >= least_z(candidates.size(), 0); });
}

std::vector<TreeScreen::Winner> TreeScreen::add_best(std::span<const Reals> candidates, double least_gain,
                                                     std::size_t most) {
  struct Open {
    std::size_t candidate = 0;
    std::vector<std::uint8_t> bins;
    BinnedEffect effect;
  };
  std::vector<Open> open(candidates.size());
  job_.for_each(open.size(), [&](std::size_t j) { open[j] = {j, bins_of(candidates[j])}; });
  std::vector<Winner> winners;
  while (winners.size() < most) {
    job_.sized_for(open.size() * residuals_.size()).for_each(open.size(), [&](std::size_t i) {
      open[i].effect = effect_in(open[i].bins, residuals_);
    });
    // Trees lose little by a false discovery, so about one in three may be.
    const double bar = z_beyond_chance(std::max<std::size_t>(4, candidates.size() / (10 * (winners.size() + 1))));
    std::erase_if(open, [](const Open& own) { return own.effect.z < 1; });
    const auto best =
        std::ranges::max_element(open, {}, [&](const Open& own) { return own.effect.z >= bar ? own.effect.gain : -1; });
    if (best == open.end() || best->effect.z < bar || best->effect.gain < least_gain) break;
    remove_means(best->bins, residuals_);
    winners.push_back({best->candidate, best->effect.gain});
    open.erase(best);
  }
  return winners;
}

}  // namespace tamis
