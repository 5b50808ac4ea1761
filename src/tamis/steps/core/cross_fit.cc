#include "tamis/steps/core/cross_fit.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/random.h"

namespace tamis {

std::size_t Folds::of(const Batch& batch, std::size_t row) const {
  if (are_periods) return std::min<std::size_t>(batch.blocks[row], count - 1);
  return (batch.blocks.empty() ? mix(seed + kCrossFits, batch.keys[row]) : batch.blocks[row]) % count;
}

FoldSums::FoldSums(const Training& training, std::size_t levels, const Moments& target)
    : levels_(levels), classes_(training.classes), folds_(training), rows_(static_cast<double>(training.rows())) {
  if (classes_ == 0) {
    centre_ = target.mean();
    spread_ = target.deviation() > 0 ? target.deviation() : 1;
    priors_ = {0};
  }
  for (std::size_t k = classes_ == 2 ? 1 : 0; k < classes_; ++k)
    priors_.push_back(static_cast<double>(training.counts[k]) / rows_);
}

void FoldSums::add(double* cell, double target, double weight) const {
  cell[0] += weight;
  if (classes_ > 2) {
    cell[1 + static_cast<std::size_t>(target)] += weight;
  } else {
    const double value = target / spread_ - centre_ / spread_;
    cell[1] += weight * value;
    cell[2] += weight * value * value;
  }
}

void FoldSums::update(std::span<const std::int32_t> levels, const Batch& batch) {
  if (!batch.weights.empty() || folds_.are_periods) totals_.resize(folds_.count * cell_width());
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const double weight = batch.weights.empty() ? 1 : batch.weights[row];
    const std::size_t fold = folds_.of(batch, row);
    if (!totals_.empty()) add(&totals_[fold * cell_width()], batch.target[row], weight);
    if (levels[row] >= 0)
      waiting_.push_back({static_cast<std::size_t>(levels[row]) * folds_.count + fold, batch.target[row], weight});
  }
}

void FoldSums::settle() {
  cells_.resize(levels_ * folds_.count * cell_width());
  for (const auto [place, target, weight] : std::exchange(waiting_, {}))
    add(&cells_[place * cell_width()], target, weight);
  double total = 0;
  for (std::size_t i = 0; i < totals_.size(); i += cell_width()) total += totals_[i];
  unit_ = total > 0 ? rows_ / total : 1;
}

void FoldSums::merge(const FoldSums& later) {
  waiting_.insert(waiting_.end(), later.waiting_.begin(), later.waiting_.end());
  totals_.resize(std::max(totals_.size(), later.totals_.size()));
  for (std::size_t i = 0; i < later.totals_.size(); ++i) totals_[i] += later.totals_[i];
  settle();
  for (std::size_t i = 0; i < later.cells_.size(); ++i) cells_[i] += later.cells_[i];
}

FoldSums::Sums FoldSums::sum_cells(const double* cells, std::size_t folds, std::size_t skipped,
                                   std::size_t output) const {
  Sums sums;
  for (std::size_t fold = 0; fold < std::min(folds, folds_.count); ++fold, cells += cell_width()) {
    if (fold != skipped)
      sums = {sums.count + unit_ * cells[0], sums.sum + unit_ * cells[1 + output],
              sums.squares + unit_ * cells[classes_ == 0 ? 2 : 1 + output]};
  }
  return sums;
}

FoldSums::Sums FoldSums::without(std::size_t fold, std::size_t level, std::size_t output) const {
  if (level == levels_) return {};
  return sum_cells(&cells_[level * folds_.count * cell_width()], folds_.are_periods ? fold : kNoFold, fold, output);
}

FoldSums::Prior FoldSums::prior(std::size_t output, std::size_t fold) const {
  Sums sums;
  for (std::size_t end = folds_.are_periods ? fold : kNoFold; !totals_.empty() && sums.count == 0 && end <= kNoFold;
       ++end)
    sums = sum_cells(totals_.data(), end, kNoFold, output);
  if (sums.count == 0) return {priors_[output], classes_ == 0 ? 1 : priors_[output] * (1 - priors_[output])};
  const double mean = sums.sum / sums.count;
  return {mean, std::max(0.0, sums.squares / sums.count - mean * mean)};
}

double FoldSums::smoothing(std::size_t output, std::size_t fold) const {
  const auto [mean, variance] = prior(output, fold);
  double rows = 0;
  double excess = 0;
  for (std::size_t level = 0; level < levels_; ++level) {
    const auto [count, sum, squares] = without(fold, level, output);
    if (count == 0) continue;
    rows += count - 1;
    excess += (sum - count * mean) * (sum - count * mean) / count - variance;
  }
  const double between = excess / std::max(rows, 1.0);
  return between > 0 ? std::clamp((variance - between) / between, 0.5, 100.0) : 100;
}

double FoldSums::shrunk_mean(Sums sums, Prior prior, double weight) const {
  if (sums.count == 0 || prior.variance == 0) return unscaled(prior.mean);
  return unscaled((sums.sum + weight * prior.mean) / (sums.count + weight));
}

CrossFittedValues::CrossFittedValues(std::size_t levels, const Training& training,
                                     const std::function<double(std::size_t fold, std::size_t level)>& value_without)
    : unseen_(value_without(kNoFold, levels)), folds_(training) {
  for (std::size_t level = 0; level <= levels; ++level) {
    if (level < levels) values_.push_back(value_without(kNoFold, level));
    for (std::size_t fold = 0; fold < folds_.count; ++fold) without_folds_.push_back(value_without(fold, level));
  }
}

Reals CrossFittedValues::look_up(std::span<const std::int32_t> levels, const Batch& batch, RowMode mode) const {
  const bool cross_fits = mode == RowMode::training;
  if (cross_fits && (batch.keys.size() != batch.rows || without_folds_.size() != folds_.count * (values_.size() + 1)))
    misuse("training rows need their keys, and the step as it was fitted");
  return Reals::generate(levels.size(), [&](std::size_t row) {
    const std::size_t level = levels[row] < 0 ? values_.size() : static_cast<std::size_t>(levels[row]);
    return cross_fits        ? without_folds_[level * folds_.count + folds_.of(batch, row)]
           : levels[row] < 0 ? unseen_
                             : values_[level];
  });
}

Expr CrossFittedValues::lower(Expr cells, std::shared_ptr<const LevelIndex> index) const {
  return expr::lookup(std::move(cells), std::move(index), Reals::generate(values_.size() + 1, [&](std::size_t i) {
                        return i == 0 ? unseen_ : values_[i - 1];
                      }));
}

void CrossFittedValues::serialise_for_training(Archive& archive) {
  archive(folds_, without_folds_);
  if (without_folds_.size() != folds_.count * (values_.size() + 1))
    fail("the cross-fitted values are not those of this recipe");
}

CrossFittedValues CrossFittedValues::means_of(std::span<const std::int32_t> codes, std::size_t levels,
                                              const Batch& rows, const Training& training) {
  const Training numbers{
      .counts = {rows.rows}, .seed = training.seed, .blocks_are_periods = training.blocks_are_periods};
  FoldSums sums(numbers, levels, Moments(rows.target));
  sums.update(codes, rows);
  sums.settle();
  std::array<FoldSums::Prior, kNoFold + 1> priors;
  for (std::size_t fold = 0; fold <= kNoFold; ++fold) priors[fold] = sums.prior(0, fold);
  const double smoothing = sums.smoothing(0);
  return {levels, numbers, [&](std::size_t fold, std::size_t level) {
            return sums.shrunk_mean(sums.without(fold, level, 0), priors[fold], smoothing);
          }};
}

Reals held_out_means(std::span<const std::int32_t> codes, std::size_t levels, const Batch& rows,
                     const Training& training) {
  return CrossFittedValues::means_of(codes, levels, rows, training).look_up(codes, rows, RowMode::training);
}

}  // namespace tamis
