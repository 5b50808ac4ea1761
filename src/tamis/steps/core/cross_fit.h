// Cross-fitting: a training row gets what its level learned from the target in the other folds, so that its own target
// cannot reach its features. New rows get what was learned from all the folds.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tamis/stats/moments.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// In place of a fold to leave out.
inline constexpr std::size_t kNoFold = kCrossFits;

// Sums of the target in each level and fold. A target of numbers is one output, as z-scores. Classes are an output of 0
// and 1 each, or one for the second of two. It is a mergeable state.
class FoldSums {
 public:
  FoldSums() = default;
  // `target` describes a target of numbers.
  FoldSums(const Training& training, std::size_t levels, const Moments& target);

  // `levels` holds each row's level, or a negative number for none.
  void update(std::span<const std::int32_t> levels, const Batch& batch);
  void merge(const FoldSums& later);
  // Adds up the rows that wait. It must come before `without`.
  void settle();
  void serialise(Archive& archive) { archive(levels_, classes_, seed_, centre_, spread_, priors_, cells_, waiting_); }

  struct Sums {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  Sums without(std::size_t fold, std::size_t level, std::size_t output) const;

  std::size_t levels() const { return levels_; }
  std::size_t outputs() const { return priors_.size(); }
  // Of an output, over all the rows.
  double mean(std::size_t output) const { return priors_[output]; }
  double variance(std::size_t output) const { return classes_ == 0 ? 1 : priors_[output] * (1 - priors_[output]); }
  // From an output's units to the target's.
  double unscaled(double value) const { return centre_ + spread_ * value; }

 private:
  std::size_t cell_width() const { return 2 + outputs(); }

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
  // For each level and fold: a count, a sum for each output, and the sum of squares of a number.
  std::vector<double> cells_;
};

// A value for each level, and one for a cell without a level.
class CrossFittedValues {
 public:
  // As a recipe has them. They serve only new rows, until `serialise_for_training` has read the rest.
  CrossFittedValues(std::vector<double> values, double unseen) : values_(std::move(values)), unseen_(unseen) {}
  CrossFittedValues(std::size_t levels, double unseen, const Training& training,
                    const std::function<double(std::size_t fold, std::size_t level)>& value_without);

  const std::vector<double>& values() const { return values_; }
  double unseen() const { return unseen_; }

  // `levels` is as for `FoldSums::update`.
  Reals look_up(std::span<const std::int32_t> levels, const Batch& batch, RowMode mode) const;
  Expr lower(Expr cells, std::shared_ptr<const LevelIndex> index) const;
  void serialise_for_training(Archive& archive);

 private:
  std::vector<double> values_;
  double unseen_;
  std::uint64_t seed_ = 0;
  std::vector<double> without_folds_;  // For each level and fold.
};

}  // namespace tamis
