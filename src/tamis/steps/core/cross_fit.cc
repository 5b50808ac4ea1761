#include "tamis/steps/core/cross_fit.h"

#include "tamis/base/error.h"
#include "tamis/base/random.h"

namespace tamis {
namespace {

std::size_t fold_of(const Batch& batch, std::size_t row, std::uint64_t seed) {
  return (batch.blocks.empty() ? mix(seed + kCrossFits, batch.keys[row]) : batch.blocks[row]) % kCrossFits;
}

}  // namespace

FoldSums::FoldSums(const Training& training, std::size_t levels, const Moments& target)
    : levels_(levels), classes_(training.classes), seed_(training.seed) {
  if (classes_ == 0) {
    centre_ = target.mean();
    spread_ = target.deviation() > 0 ? target.deviation() : 1;
    priors_ = {0};
  }
  for (std::size_t k = classes_ == 2 ? 1 : 0; k < classes_; ++k) {
    priors_.push_back(static_cast<double>(training.counts[k]) / static_cast<double>(training.rows()));
  }
}

void FoldSums::update(std::span<const std::int32_t> levels, const Batch& batch) {
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (levels[row] >= 0)
      waiting_.push_back(
          {static_cast<std::size_t>(levels[row]) * kCrossFits + fold_of(batch, row, seed_), batch.target[row]});
  }
}

void FoldSums::settle() {
  cells_.resize(levels_ * kCrossFits * cell_width());
  for (const auto [place, target] : std::exchange(waiting_, {})) {
    double* cell = &cells_[place * cell_width()];
    cell[0] += 1;
    if (classes_ > 2) {
      cell[1 + static_cast<std::size_t>(target)] += 1;
    } else {
      const double value = target / spread_ - centre_ / spread_;
      cell[1] += value;
      cell[2] += value * value;
    }
  }
}

void FoldSums::merge(const FoldSums& later) {
  waiting_.insert(waiting_.end(), later.waiting_.begin(), later.waiting_.end());
  settle();
  for (std::size_t i = 0; i < later.cells_.size(); ++i) cells_[i] += later.cells_[i];
}

FoldSums::Sums FoldSums::without(std::size_t fold, std::size_t level, std::size_t output) const {
  Sums sums;
  for (std::size_t other = 0; other < kCrossFits; ++other) {
    if (other == fold) continue;
    const double* cell = &cells_[(level * kCrossFits + other) * cell_width()];
    sums.count += cell[0];
    sums.sum += cell[1 + output];
    sums.squares += cell[classes_ == 0 ? 2 : 1 + output];
  }
  return sums;
}

CrossFittedValues::CrossFittedValues(std::size_t levels, double unseen, const Training& training,
                                     const std::function<double(std::size_t fold, std::size_t level)>& value_without)
    : unseen_(unseen), seed_(training.seed) {
  for (std::size_t level = 0; level < levels; ++level) {
    values_.push_back(value_without(kNoFold, level));
    for (std::size_t fold = 0; fold < kCrossFits; ++fold) without_folds_.push_back(value_without(fold, level));
  }
}

Reals CrossFittedValues::look_up(std::span<const std::int32_t> levels, const Batch& batch, RowMode mode) const {
  const bool cross_fits = mode == RowMode::training;
  if (cross_fits && (batch.keys.size() != batch.rows || without_folds_.size() != kCrossFits * values_.size()))
    misuse("training rows need their keys, and the step as it was fitted");
  return Reals::generate(levels.size(), [&](std::size_t row) {
    if (levels[row] < 0) return unseen_;
    const auto level = static_cast<std::size_t>(levels[row]);
    return cross_fits ? without_folds_[level * kCrossFits + fold_of(batch, row, seed_)] : values_[level];
  });
}

Expr CrossFittedValues::lower(Expr cells, std::shared_ptr<const LevelIndex> index) const {
  return expr::lookup(std::move(cells), std::move(index), Reals::generate(values_.size() + 1, [&](std::size_t i) {
                        return i == 0 ? unseen_ : values_[i - 1];
                      }));
}

void CrossFittedValues::serialise_for_training(Archive& archive) {
  archive(seed_, without_folds_);
  if (without_folds_.size() != kCrossFits * values_.size())
    fail("the cross-fitted values are not those of this recipe");
}

}  // namespace tamis
