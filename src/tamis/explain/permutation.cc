#include "tamis/explain/permutation.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/explain/permuted_traversal.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr std::size_t kShuffles = PermutedTraversal::kLanes - 1;  // In one round.

double loss_of(std::span<const double> predicted, double label, Loss loss) {
  if (loss != Loss::wrong_class)
    return loss == Loss::absolute ? std::abs(predicted[0] - label) : (predicted[0] - label) * (predicted[0] - label);
  const auto likeliest =
      predicted.size() == 1 ? (predicted[0] > 0 ? 1 : 0) : std::ranges::max_element(predicted) - predicted.begin();
  return static_cast<double>(likeliest) == label ? 0 : 1;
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

  Sums sum_block(std::size_t first, std::size_t count, const Job& job) const {
    const std::size_t outputs = forest_->outputs();
    const std::size_t groups = options_->groups.size();
    const PermutedTraversal::Changes changes = traversal_->follow(first, count, donors_, options_->out_of_bag, job);
    Sums sums{.losses = std::vector<double>(groups * PermutedTraversal::kLanes)};
    std::vector<double> predicted(outputs);
    for (std::size_t i = 0; i < count; ++i) {
      const double divisor = options_->out_of_bag ? changes.trees[i] : forest_->divisor;
      const double weight = options_->weights.empty() ? 1 : options_->weights[first + i];
      const double label = labels_[first + i];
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
        sums.losses[cell] += weight * loss_of(predicted, label, options_->loss);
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

}  // namespace

Losses permutation_losses(const Forest& forest, const Matrix& x, std::span<const double> labels,
                          const PermutationOptions& options, const Job& job) {
  check_rows(forest, x, options.out_of_bag);
  if (labels.size() != x.rows || (!options.weights.empty() && options.weights.size() != x.rows))
    fail("there must be a label, and any weight, for each of the {} rows", x.rows);
  if (options.groups.empty() || options.repeats == 0)
    misuse("permutation importance needs at least one column, and n_repeats must be at least 1");
  const PermutedTraversal traversal(forest, x, options.groups, job);
  const std::size_t block = traversal.block_rows();
  Losses result{.shuffled = Dense(options.groups.size(), options.repeats)};
  for (std::size_t repeat = 0; repeat < options.repeats; repeat += kShuffles) {
    const Round round(traversal, forest, x, labels, options, repeat);
    Sums total{.losses = std::vector<double>(options.groups.size() * PermutedTraversal::kLanes)};
    std::size_t next = 0;
    job.stream([&]() -> Job::Task {
      if (next >= x.rows) return {};
      return [&, first = std::exchange(next, next + block)] {
        return [&, sums = round.sum_block(first, std::min(block, x.rows - first), job)] {
          std::ranges::transform(total.losses, sums.losses, total.losses.begin(), std::plus());
          total = {std::move(total.losses), total.weight + sums.weight, total.label + sums.label,
                   total.square + sums.square};
        };
      };
    });
    if (total.weight <= 0) fail("there is no row to score");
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
