#include "tamis/models/linear/fold_products.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear/weights.h"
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

// Differences from one row make a constant column's mean exact.
std::vector<double> means_of(const Matrix& x, std::span<const double> weights, double total, const Job& job) {
  constexpr std::size_t kRows = 2048;
  const auto first_row =
      weights.empty() ? 0 : static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
  const bool by_columns = x.stride == 1;
  std::vector<double> firsts(x.width());
  bool lies_by_rows = true;
  for (std::size_t j = 0; j < x.width(); ++j) {
    firsts[j] = x(first_row, j);
    lies_by_rows &= j == 0 || x.columns[j] == x.columns[j - 1] + 1;
  }
  Dense sums(x.width(), (x.rows + kRows - 1) / kRows);
  job.sized_for(x.rows * x.width() / 8).for_each(sums.width(), [&](std::size_t block) {
    const Matrix part = x.slice(block * kRows, std::min(kRows, x.rows - block * kRows));
    std::vector<double> rest(weights.empty() ? 0 : part.rows);
    for (std::size_t j = 0; by_columns && j < x.width(); ++j) {
      if (!weights.empty()) stretch(part.column(j), 1, -firsts[j], rest.data());
      sums(j, block) = weights.empty() ? deviations_from(part.column(j), 1, firsts[j]).sum
                                       : dot(rest, weights.subspan(block * kRows, part.rows));
    }
    double* __restrict own = sums.column(block).data();
    for (std::size_t row = 0; !by_columns && row < part.rows; ++row) {
      const double weight = weights.empty() ? 1 : weights[block * kRows + row];
      if (lies_by_rows) {
        const double* cells = part.columns[0] + row * x.stride;
        for (std::size_t j = 0; j < firsts.size(); ++j) own[j] += weight * (cells[j] - firsts[j]);
      } else {
        for (std::size_t j = 0; j < firsts.size(); ++j) own[j] += weight * (part(row, j) - firsts[j]);
      }
    }
  });
  std::vector<double> means(x.width());
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t block = 0; block < sums.width(); ++block) means[j] += sums(j, block);
    means[j] = firsts[j] + means[j] / total;
  }
  return means;
}

// Its rows are scaled so that the training rows' weights sum to their number. It has no `variation`.
SplitData centred_by_weights(SplitData data, const Design& design, const Split& split) {
  const auto roots_of = [&](const std::vector<std::uint32_t>& rows) {
    return Reals::generate(rows.size(), [&](std::size_t i) { return design.root_of(rows[i]); });
  };
  const Reals training = roots_of(split.training);
  const Reals held_out = roots_of(split.held_out);
  const double weight = dot(training, training);
  data.held_out_rows = dot(held_out, held_out) * data.training_rows / weight;
  for (std::size_t j = 0; j < design.width(); ++j) {
    const double mean = design.has_intercept() ? dot(data.training.column(j), training) / weight : 0;
    for (const auto& [cells, roots] :
         {std::pair(data.training.column(j), training), std::pair(data.held_out.column(j), held_out)}) {
      add_combination(std::array{roots.data()}, std::array{-mean}, cells);
      stretch(cells, std::sqrt(data.training_rows / weight), 0, cells.data());
    }
  }
  return data;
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

Design::Design(Matrix x, Matrix targets, bool has_intercept, const Job& job, std::span<const double> weights)
    : x_(std::move(x)),
      targets_(std::move(targets)),
      has_intercept_(has_intercept),
      weights_(weights),
      total_weight_(total_of(weights, x_.rows)) {
  if (x_.rows == 0 || x_.width() == 0 || targets_.rows != x_.rows)
    fail("a linear model needs columns, and a target for each of their rows");
  if (has_intercept) {
    means_ = means_of(x_, weights, total_weight_, job);
    std::ranges::copy(means_of(targets_, weights, total_weight_, job), std::back_inserter(means_));
  }
  means_.resize(x_.width() + targets_.width());
}

Design Design::with_target(std::size_t k) const {
  Design one = *this;
  one.targets_.columns = {targets_.columns[k]};
  one.means_[features()] = means_[features() + k];
  one.means_.resize(features() + 1);
  return one;
}

void Design::weigh(std::span<const double> roots, Panel rows) const {
  for (std::size_t j = 0; !weights_.empty() && j < width(); ++j)
    std::ranges::transform(rows.column(j), roots, rows.column(j).begin(), std::multiplies());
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
  if (!weights_.empty())
    weigh(Reals::generate(rows.size(), [&](std::size_t i) { return root_of(rows[i]); }),
          {out, rows.size(), width(), stride});
}

void Design::copy_run(std::size_t first, Panel out) const {
  copy_cells(x_, first, 0, out.with_columns(0, features()), means_.data());
  copy_cells(targets_, first, 0, out.with_columns(features(), targets_.width()), means_.data() + features());
  if (!weights_.empty()) weigh(Reals::generate(out.rows, [&](std::size_t i) { return root_of(first + i); }), out);
}

RowBlocks Design::blocks(std::span<const std::uint32_t> rows) const {
  return {rows.empty() ? x_.rows : rows.size(), width() + 1, [this, rows](std::size_t first, Panel block) {
            rows.empty() ? copy_run(first, block) : copy(rows.subspan(first, block.rows), block.cells, block.step);
            for (std::size_t i = first; double& root : block.column(width()))
              root = root_of(rows.empty() ? i++ : rows[i++]);
          }};
}

SplitData split_rows(const Design& design, const Split& split) {
  SplitData data{Dense(split.training.size(), design.width()), Dense(split.held_out.size(), design.width()),
                 static_cast<double>(split.training.size()), static_cast<double>(split.held_out.size())};
  design.copy(split.training, data.training.values().data(), split.training.size());
  design.copy(split.held_out, data.held_out.values().data(), split.held_out.size());
  if (!design.weights().empty()) return centred_by_weights(std::move(data), design, split);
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
