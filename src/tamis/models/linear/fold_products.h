// The cross-products of a table's columns within splits of its rows. With them, fitting and scoring a linear model
// take no time in the number of rows.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/dense.h"
#include "tamis/models/validation/folds.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Columns to fit with, and then the targets. Either may have a stride, and neither has gaps.
class Design {
 public:
  // Without an intercept, nothing is centred. With `weights`, which must outlive it, the means are weighted, and each
  // row that it gives has been multiplied by the root of its weight.
  Design(Matrix x, Matrix targets, bool has_intercept, const Job& job, std::span<const double> weights = {});

  // The same with one of its targets.
  Design with_target(std::size_t k) const;
  const Matrix& x() const { return x_; }
  const Matrix& targets() const { return targets_; }
  std::span<const double> weights() const { return weights_; }
  double root_of(std::size_t row) const { return weights_.empty() ? 1 : std::sqrt(weights_[row]); }
  double total_weight() const { return total_weight_; }

  std::size_t rows() const { return x_.rows; }
  std::size_t features() const { return x_.width(); }
  std::size_t width() const { return means_.size(); }
  bool has_intercept() const { return has_intercept_; }
  const std::vector<double>& means() const { return means_; }  // Zeros without an intercept.
  // Whether a matrix of all pairs is small beside the table.
  bool is_tall() const { return features() <= std::min<std::size_t>(rows(), 3000); }

  // Some rows less the means, column after column.
  void copy(std::span<const std::uint32_t> rows, double* out, std::size_t stride) const;
  // The same a block at a time, with a last column of the roots. No rows stands for all. They must outlive the result.
  RowBlocks blocks(std::span<const std::uint32_t> rows = {}) const;

 private:
  void copy_run(std::size_t first, Panel out) const;
  void weigh(std::span<const double> roots, Panel rows) const;

  Matrix x_;
  Matrix targets_;
  bool has_intercept_;
  std::span<const double> weights_;
  double total_weight_;
  std::vector<double> means_;
};

// Both parts are centred on the training rows' means.
struct SplitData {
  Dense training;
  Dense held_out;
  double training_rows = 0;
  double held_out_rows = 0;
  double variation = 0;  // The held-out targets' squares about their own means.
};

// The rows themselves.
SplitData split_rows(const Design& design, const Split& split);

// Their products. Where the splits are the folds of one partition, each row is read once.
class FoldProducts {
 public:
  FoldProducts(const Design& design, std::span<const Split> splits, const Job& job);

  SplitData of_split(std::size_t index) const;
  SplitData of_all_rows() const;

 private:
  Dense products_of(std::span<const std::uint32_t> rows) const;
  SplitData centred(const Dense& training, const Dense& held_out) const;

  const Design* design_;
  std::span<const Split> splits_;
  Job job_;
  std::vector<Dense> folds_;  // With a last column of ones. Empty unless they are a partition.
};

}  // namespace tamis
