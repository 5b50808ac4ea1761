#include "tamis/models/linear/fold_products.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr std::size_t kMostFolds = 20;  // That are kept side by side.

void add(Dense& sum, const Dense& more) {
  if (sum.values().empty()) {
    sum = more;
  } else {
    std::ranges::transform(sum.values(), more.values(), sum.values().begin(), std::plus());
  }
}

// Differences from the first row make a constant column's mean exact.
std::vector<double> means_of(const Matrix& x, const Job& job) {
  constexpr std::size_t kRows = 2048;
  std::vector<double> firsts(x.width());
  bool lies_by_rows = true;
  for (std::size_t j = 0; j < x.width(); ++j) {
    firsts[j] = x(0, j);
    lies_by_rows &= j == 0 || x.columns[j] == x.columns[j - 1] + 1;
  }
  Dense sums(x.width(), (x.rows + kRows - 1) / kRows);
  job.sized_for(x.rows * x.width() / 8).for_each(sums.width(), [&](std::size_t block) {
    const Matrix part = x.slice(block * kRows, std::min(kRows, x.rows - block * kRows));
    for (std::size_t j = 0; x.stride == 1 && j < x.width(); ++j)
      sums(j, block) = deviations_from(part.column(j), 1, x(0, j)).sum;
    double* __restrict own = sums.column(block).data();
    for (std::size_t row = 0; x.stride != 1 && row < part.rows; ++row) {
      if (lies_by_rows) {
        const double* cells = part.columns[0] + row * x.stride;
        for (std::size_t j = 0; j < firsts.size(); ++j) own[j] += cells[j] - firsts[j];
      } else {
        for (std::size_t j = 0; j < firsts.size(); ++j) own[j] += part(row, j) - firsts[j];
      }
    }
  });
  std::vector<double> means(x.width());
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t block = 0; block < sums.width(); ++block) means[j] += sums(j, block);
    means[j] = x(0, j) + means[j] / static_cast<double>(x.rows);
  }
  return means;
}

bool is_partition(std::span<const Split> splits, std::size_t rows) {
  std::vector<std::size_t> fold_of(rows, splits.size());
  std::size_t held = 0;
  for (std::size_t fold = 0; fold < splits.size(); ++fold) {
    held += splits[fold].held_out.size();
    for (const std::uint32_t row : splits[fold].held_out) fold_of[row] = fold;
  }
  for (std::size_t fold = 0; fold < splits.size(); ++fold) {
    const Split& split = splits[fold];
    if (split.training.size() + split.held_out.size() != rows ||
        std::ranges::adjacent_find(split.training, std::greater_equal()) != split.training.end() ||
        std::ranges::any_of(split.training, [&](std::uint32_t row) { return fold_of[row] == fold; }))
      return false;
  }
  return held == rows && std::ranges::count(fold_of, splits.size()) == 0;
}

}  // namespace

Design::Design(Matrix x, Matrix targets, bool has_intercept, const Job& job)
    : x_(std::move(x)), targets_(std::move(targets)), has_intercept_(has_intercept) {
  if (x_.rows == 0 || x_.width() == 0 || targets_.rows != x_.rows)
    fail("a linear model needs columns, and a target for each of their rows");
  if (has_intercept) {
    means_ = means_of(x_, job);
    std::ranges::copy(means_of(targets_, job), std::back_inserter(means_));
  }
  means_.resize(x_.width() + targets_.width());
}

void Design::copy(std::span<const std::uint32_t> rows, double* out, std::size_t stride) const {
  if (!rows.empty() && std::ranges::adjacent_find(rows, [](auto a, auto b) { return b != a + 1; }) == rows.end()) {
    copy_run(rows[0], {out, rows.size(), width(), stride});
    return;
  }
  // If the table lies by rows, those of a short run stay in the cache from column to column.
  const std::size_t run = x_.stride == 1 ? rows.size() : 16;
  for (std::size_t first = 0; first < rows.size(); first += run) {
    const auto some = rows.subspan(first, std::min(run, rows.size() - first));
    for (std::size_t j = 0; j < width(); ++j) {
      const Matrix& matrix = j < features() ? x_ : targets_;
      const double* column = matrix.columns[j < features() ? j : j - features()];
      const std::size_t step = matrix.stride;
      const double mean = means_[j];
      double* to = out + j * stride + first;
      for (std::size_t i = 0; i < some.size(); ++i) to[i] = column[some[i] * step] - mean;
    }
  }
}

void Design::copy_run(std::size_t first, Panel out) const {
  copy_cells(x_, first, 0, out.with_columns(0, features()), means_.data());
  copy_cells(targets_, first, 0, out.with_columns(features(), targets_.width()), means_.data() + features());
}

RowBlocks Design::blocks(std::span<const std::uint32_t> rows) const {
  return {rows.empty() ? x_.rows : rows.size(), width() + 1, [this, rows](std::size_t first, Panel block) {
            rows.empty() ? copy_run(first, block) : copy(rows.subspan(first, block.rows), block.cells, block.step);
            std::ranges::fill(block.column(width()), 1);
          }};
}

SplitData split_rows(const Design& design, const Split& split) {
  SplitData data{Dense(split.training.size(), design.width()), Dense(split.held_out.size(), design.width()),
                 static_cast<double>(split.training.size()), static_cast<double>(split.held_out.size())};
  design.copy(split.training, data.training.values().data(), split.training.size());
  design.copy(split.held_out, data.held_out.values().data(), split.held_out.size());
  for (std::size_t j = 0; j < design.width(); ++j) {
    const double mean = design.has_intercept() ? deviations_from(data.training.column(j), 1, data.training(0, j)).sum /
                                                         data.training_rows +
                                                     data.training(0, j)
                                               : 0;
    for (Dense* part : {&data.training, &data.held_out}) stretch(part->column(j), 1, -mean, part->column(j).data());
    if (j >= design.features())
      data.variation += std::pow(Moments(data.held_out.column(j)).deviation(), 2) * data.held_out_rows;
  }
  return data;
}

FoldProducts::FoldProducts(const Design& design, std::span<const Split> splits, const Job& job)
    : design_(&design), splits_(splits), job_(job) {
  if (splits.size() > kMostFolds || !is_partition(splits, design.rows())) return;
  folds_.resize(splits.size());
  job.for_each(splits.size(), [&](std::size_t fold) { folds_[fold] = products_of(splits[fold].held_out); });
}

Dense FoldProducts::products_of(std::span<const std::uint32_t> rows) const {
  return rows.empty() ? Dense(design_->width() + 1, design_->width() + 1) : gram(design_->blocks(rows), job_);
}

SplitData FoldProducts::centred(const Dense& training, const Dense& held_out) const {
  const std::size_t ones = design_->width();
  SplitData data{Dense(ones, ones), Dense(ones, ones), training(ones, ones), held_out(ones, ones)};
  std::vector<double> means(ones);
  std::vector<double> varies(ones);  // Of a column that is constant in these rows, only rounding is left.
  for (std::size_t j = 0; j < ones; ++j) {
    means[j] = design_->has_intercept() ? training(j, ones) / data.training_rows : 0;
    varies[j] = training(j, j) - means[j] * training(j, ones) > 1e-13 * training(j, j) ? 1 : 0;
    if (!std::isfinite(training(j, j))) fail("the values are too large for a linear model. Scale them first");
  }
  for (std::size_t j = 0; j < ones; ++j) {
    const double offset = held_out(j, ones) - data.held_out_rows * means[j];
    for (std::size_t i = 0; i < ones; ++i) {
      data.training(i, j) = (training(i, j) - means[j] * training(i, ones)) * varies[i] * varies[j];
      data.held_out(i, j) = held_out(i, j) - means[j] * held_out(i, ones) - means[i] * offset;
    }
    const double variation = held_out(j, j) - held_out(j, ones) * held_out(j, ones) / data.held_out_rows;
    if (j >= design_->features() && variation > 1e-13 * held_out(j, j)) data.variation += variation;
  }
  return data;
}

SplitData FoldProducts::of_split(std::size_t index) const {
  if (folds_.empty()) return centred(products_of(splits_[index].training), products_of(splits_[index].held_out));
  Dense training;
  for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
    if (fold != index) add(training, folds_[fold]);
  }
  return centred(training, folds_[index]);
}

SplitData FoldProducts::of_all_rows() const {
  Dense all;
  for (const Dense& fold : folds_) add(all, fold);
  if (folds_.empty()) all = gram(design_->blocks(), job_);
  return centred(all, Dense(all.rows(), all.width()));
}

}  // namespace tamis
