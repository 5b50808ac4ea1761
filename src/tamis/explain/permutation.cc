#include "tamis/explain/permutation.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/explain/permuted_traversal.h"
#include "tamis/linalg/panel.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

constexpr std::size_t kShuffles = PermutedTraversal::kLanes - 1;  // In one round.

constexpr std::size_t kMostScoredRows = 4'000'000;  // Times the groups, whose scores are held at once.

double loss_of(std::span<const double> predicted, double label, Loss loss) {
  if (loss == Loss::log)
    return -std::log(0.99 * std::max(0.0, predicted[static_cast<std::size_t>(label)]) +
                     0.01 / static_cast<double>(predicted.size()));
  if (loss != Loss::wrong_class)
    return loss == Loss::absolute ? std::abs(predicted[0] - label) : (predicted[0] - label) * (predicted[0] - label);
  const auto likeliest =
      predicted.size() == 1 ? (predicted[0] > 0 ? 1 : 0) : std::ranges::max_element(predicted) - predicted.begin();
  return static_cast<double>(likeliest) == label ? 0 : 1;
}

// The weighted share of the pairs of a 0 and a 1 that are in the wrong order, with ties as halves. A shuffled row's
// score is a sum of changes, so those that differ by its rounding alone are tied.
double share_in_wrong_order(std::span<const double> scores, std::span<const double> labels,
                            std::span<const double> weights) {
  const Sorted sorted = sort_values(scores);
  const double rounding = sorted.rows.empty() ? 0 : 1e-13 * std::max(-sorted.values[0], sorted.values.back());
  std::array<double, 2> below{};
  double wrong = 0;
  for (std::size_t i = 0; i < sorted.rows.size();) {
    std::array<double, 2> tied{};
    for (const double least = sorted.values[i]; i < sorted.rows.size() && sorted.values[i] <= least + rounding; ++i)
      tied[labels[sorted.rows[i]] == 1 ? 1 : 0] += weights.empty() ? 1 : weights[sorted.rows[i]];
    wrong += tied[0] * (below[1] + tied[1] / 2);
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  return wrong / (below[0] * below[1]);
}

// Weighted sums over some rows.
struct Sums {
  std::vector<double> losses;  // For each group and lane. Lane 0 is unshuffled.
  double weight = 0;
  double label = 0;  // About a centre.
  double square = 0;
};

class Round {
 public:
  Round(const PermutedTraversal& traversal, const Forest& forest, const Matrix& x, std::span<const double> labels,
        const PermutationOptions& options, std::size_t first_repeat)
      : traversal_(&traversal), forest_(&forest), labels_(labels), options_(&options), centre_(Moments(labels).mean()) {
    for (std::size_t repeat = first_repeat; repeat < std::min(options.repeats, first_repeat + kShuffles); ++repeat)
      donors_.push_back(Random(mix(options.seed, repeat)).permutation(x.rows));
  }

  // For the order of the rows, it writes a column of `scores` for each group and lane, and sums no losses.
  Sums sum_block(std::size_t first, std::size_t count, Dense& scores, const Job& job) const {
    const std::size_t outputs = forest_->outputs();
    const std::size_t groups = options_->groups.size();
    const PermutedTraversal::Changes changes = traversal_->follow(first, count, donors_, options_->out_of_bag, job);
    Sums sums{.losses = std::vector<double>(groups * PermutedTraversal::kLanes)};
    std::vector<double> predicted(outputs);
    for (std::size_t i = 0; i < count; ++i) {
      const double divisor = options_->out_of_bag ? changes.trees[i] : forest_->divisor;
      const double weight = options_->weights.empty() ? 1 : options_->weights[first + i];
      const double label = labels_[first + i];
      for (std::size_t cell = 0; divisor == 0 && cell < scores.width(); ++cell) scores(first + i, cell) = kGap;
      if (divisor == 0) continue;
      sums.weight += weight;
      sums.label += weight * (label - centre_);
      sums.square += weight * (label - centre_) * (label - centre_);
      for (std::size_t cell = 0; cell < sums.losses.size(); ++cell) {
        const std::size_t at =
            (cell / PermutedTraversal::kLanes * traversal_->block_rows() + i) * PermutedTraversal::kLanes +
            cell % PermutedTraversal::kLanes;
        for (std::size_t k = 0; k < outputs; ++k)
          predicted[k] =
              forest_->base[k] + (changes.sums[i * outputs + k] + changes.by_shuffle[at * outputs + k]) / divisor;
        options_->loss == Loss::wrong_order ? scores(first + i, cell) = predicted.back()
                                            : sums.losses[cell] += weight * loss_of(predicted, label, options_->loss);
      }
    }
    return sums;
  }

 private:
  const PermutedTraversal* traversal_;
  const Forest* forest_;
  std::span<const double> labels_;
  const PermutationOptions* options_;
  double centre_;
  std::vector<std::vector<std::uint32_t>> donors_;
};

// NOLINTNEXTLINE(misc-no-recursion): the groups halve each time.
Losses losses_in_halves(const Forest& forest, const Matrix& x, std::span<const double> labels,
                        const PermutationOptions& options, const Job& job) {
  const std::size_t half = options.groups.size() / 2;
  Losses whole{.shuffled = Dense(options.groups.size(), options.repeats)};
  for (const auto& [first, last] :
       {std::pair<std::size_t, std::size_t>(0, half), std::pair(half, options.groups.size())}) {
    PermutationOptions part = options;
    part.groups.assign(options.groups.data() + first, options.groups.data() + last);
    const Losses losses = permutation_losses(forest, x, labels, part, job);
    copy_cells(losses.shuffled.view(), 0, 0, panel_of(whole.shuffled).with_rows(first, last - first));
    std::tie(whole.unshuffled, whole.variance) = std::tie(losses.unshuffled, losses.variance);
  }
  return whole;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion)
Losses permutation_losses(const Forest& forest, const Matrix& x, std::span<const double> labels,
                          const PermutationOptions& options, const Job& job) {
  check_rows(forest, x, options.out_of_bag);
  if (labels.size() != x.rows || (!options.weights.empty() && options.weights.size() != x.rows))
    fail("there must be a label, and any weight, for each of the {} rows", x.rows);
  if (options.groups.empty() || options.repeats == 0)
    misuse("permutation importance needs at least one column, and n_repeats must be at least 1");
  const bool by_order = options.loss == Loss::wrong_order;
  if (by_order && options.groups.size() > 1 && options.groups.size() * x.rows > kMostScoredRows)
    return losses_in_halves(forest, x, labels, options, job);
  const PermutedTraversal traversal(forest, x, options.groups, job);
  Dense scores(x.rows, by_order ? options.groups.size() * PermutedTraversal::kLanes : 0);
  const std::size_t block = traversal.block_rows();
  Losses result{.shuffled = Dense(options.groups.size(), options.repeats)};
  for (std::size_t repeat = 0; repeat < options.repeats; repeat += kShuffles) {
    const Round round(traversal, forest, x, labels, options, repeat);
    Sums total{.losses = std::vector<double>(options.groups.size() * PermutedTraversal::kLanes)};
    std::size_t next = 0;
    job.stream([&]() -> Job::Task {
      if (next >= x.rows) return {};
      return [&, first = std::exchange(next, next + block)] {
        return [&, sums = round.sum_block(first, std::min(block, x.rows - first), scores, job)] {
          std::ranges::transform(total.losses, sums.losses, total.losses.begin(), std::plus());
          total = {std::move(total.losses), total.weight + sums.weight, total.label + sums.label,
                   total.square + sums.square};
        };
      };
    });
    if (total.weight <= 0) fail("there is no row to score");
    job.for_each(scores.width(), [&](std::size_t cell) {
      const std::size_t lane = cell % PermutedTraversal::kLanes;
      if (cell == 0 || (lane > 0 && repeat + lane <= options.repeats))
        total.losses[cell] = total.weight * share_in_wrong_order(scores.column(cell), labels, options.weights);
    });
    result.unshuffled = total.losses[0] / total.weight;
    result.variance = (total.square - total.label * total.label / total.weight) / total.weight;
    for (std::size_t group = 0; group < options.groups.size(); ++group) {
      for (std::size_t lane = 1; lane <= std::min(kShuffles, options.repeats - repeat); ++lane)
        result.shuffled(group, repeat + lane - 1) =
            total.losses[group * PermutedTraversal::kLanes + lane] / total.weight;
    }
  }
  return result;
}

}  // namespace tamis
