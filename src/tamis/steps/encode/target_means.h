// Encodes each level by the mean of the target in it, shrunk towards the overall mean (Micci-Barreca, 2001). A training
// row gets the mean of the other folds, so that its own target cannot reach its features.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tamis/stats/moments.h"
#include "tamis/steps/core/rules.h"
#include "tamis/steps/encode/unseen_levels.h"

namespace tamis {

class TargetSums {
 public:
  TargetSums() = default;
  // `target` describes a target of numbers, so that sums can be taken about its mean and in units of its spread.
  TargetSums(const Training& training, std::size_t levels, const Moments& target);

  // `levels` holds each row's level, or a negative number for none.
  void update(std::span<const std::int32_t> levels, const Batch& batch);
  void merge(const TargetSums& later);
  // Adds up the rows that wait. It must come before `finish`.
  void settle();
  void serialise(Archive& archive) { archive(levels_, classes_, seed_, centre_, spread_, priors_, cells_, waiting_); }

  std::unique_ptr<Rule> finish(LevelIndex index, FinishContext& context, const Training& training,
                               const Options& options) const;

 private:
  std::size_t outputs() const { return priors_.size(); }
  std::size_t cell_width() const { return 2 + outputs(); }
  double variance(std::size_t output) const { return classes_ == 0 ? 1 : priors_[output] * (1 - priors_[output]); }
  double smoothing(std::size_t output) const;

  // A batch only lists its rows, so that its cost does not depend on the number of levels.
  struct Row {
    std::size_t cell;
    double target;
  };

  std::vector<Row> waiting_;
  std::size_t levels_ = 0;
  std::size_t classes_ = 0;
  std::uint64_t seed_ = 0;
  double centre_ = 0;
  double spread_ = 1;
  std::vector<double> priors_;
  std::vector<double>
      cells_;  // For each level and fold, a count, a sum for each output, and the sum of squares of a number.
};

std::unique_ptr<Rule> load_target_means(const Options& options, JsonReader& entry);

}  // namespace tamis
