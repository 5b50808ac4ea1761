// Cross-fitting: a training row gets what its level learned from the target in the other folds, so that its own target
// cannot reach its features. With a time, the folds are periods, and only the earlier ones count. New rows get what was
// learned from all the folds.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tamis/stats/moments.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// In place of a fold to leave out.
inline constexpr std::size_t kNoFold = kPeriods;

struct Folds {
  std::size_t count = kCrossFits;
  bool are_periods = false;
  std::uint64_t seed = 0;

  Folds() = default;
  explicit Folds(const Training& training)
      : count(training.folds()), are_periods(training.blocks_are_periods), seed(training.seed) {}

  // A row without a time is among the last, so that no other row learns from it.
  std::size_t of(const Batch& batch, std::size_t row) const;
  void serialise(Archive& archive) { archive(count, are_periods, seed); }
};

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
  void serialise(Archive& archive) {
    archive(levels_, classes_, folds_, centre_, spread_, priors_, totals_, rows_, unit_, cells_, waiting_);
  }

  // Rows count by their weights, whose mean is taken for 1.
  struct Sums {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  Sums without(std::size_t fold, std::size_t level, std::size_t output) const;

  std::size_t levels() const { return levels_; }
  std::size_t outputs() const { return priors_.size(); }
  // An output's mean and variance over all the rows or, with periods, over those before `fold`. The first has its own.
  struct Prior {
    double mean = 0;
    double variance = 0;
  };
  Prior prior(std::size_t output, std::size_t fold = kNoFold) const;
  // The weight, in rows, that the prior deserves in each level's mean: the variance within levels over that between
  // them, from a one-way analysis of variance.
  double smoothing(std::size_t output, std::size_t fold = kNoFold) const;
  // A level's mean, shrunk by such a weight, in the target's units.
  double shrunk_mean(Sums sums, Prior prior, double weight) const;
  // From an output's units to the target's.
  double unscaled(double value) const { return centre_ + spread_ * value; }

 private:
  std::size_t cell_width() const { return 2 + outputs(); }
  Sums sum_cells(const double* cells, std::size_t folds, std::size_t skipped, std::size_t output) const;
  void add(double* cell, double target, double weight) const;

  // A batch only lists its rows, so that its cost does not depend on the number of levels.
  struct Row {
    std::size_t cell;
    double target;
    double weight;
  };

  std::vector<Row> waiting_;
  std::size_t levels_ = 0;
  std::size_t classes_ = 0;
  Folds folds_;
  double centre_ = 0;
  double spread_ = 1;
  std::vector<double> priors_;
  std::vector<double> totals_;  // A cell for all the rows of each fold, if they have weights or periods.
  double rows_ = 0;
  double unit_ = 1;  // The rows that a weight of 1 counts for.
  // For each level and fold: a count, a sum for each output, and the sum of squares of a number.
  std::vector<double> cells_;
};

// A value for each level, and one for a cell without a level.
class CrossFittedValues {
 public:
  // As a recipe has them. They serve only new rows, until `serialise_for_training` has read the rest.
  CrossFittedValues(std::vector<double> values, double unseen) : values_(std::move(values)), unseen_(unseen) {}
  // The level `levels` stands for none.
  CrossFittedValues(std::size_t levels, const Training& training,
                    const std::function<double(std::size_t fold, std::size_t level)>& value_without);

  // Each level's mean of a number, or its share of the second of two classes, from some rows. `codes` is as for
  // `FoldSums::update`.
  static CrossFittedValues means_of(std::span<const std::int32_t> codes, std::size_t levels, const Batch& rows,
                                    const Training& training);

  const std::vector<double>& values() const { return values_; }
  double unseen() const { return unseen_; }

  // `levels` is as for `FoldSums::update`.
  Reals look_up(std::span<const std::int32_t> levels, const Batch& batch, RowMode mode) const;
  Expr lower(Expr cells, std::shared_ptr<const LevelIndex> index) const;
  void serialise_for_training(Archive& archive);

 private:
  std::vector<double> values_;
  double unseen_;
  Folds folds_;
  std::vector<double> without_folds_;  // For each level, and then none, and each fold.
};

// Each row's mean of the target in its level, from the other folds.
Reals held_out_means(std::span<const std::int32_t> codes, std::size_t levels, const Batch& rows,
                     const Training& training);

}  // namespace tamis
