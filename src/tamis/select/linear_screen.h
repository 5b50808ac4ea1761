// Tests many candidate columns against what a linear model of some other columns leaves.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/stats/entropy.h"
#include "tamis/table/matrix.h"

namespace tamis {

class LinearScreen {
 public:
  struct Effect {
    std::size_t candidate = 0;
    double t = 0;     // By White's standard error, so that a few rows cannot make it large.
    double gain = 0;  // In the residuals' mean square.
  };

  // `base` holds about z-scores, and the model is a ridge regression of `target` on it. Rows count by `weights`, unless
  // that is empty.
  LinearScreen(const Matrix& base, std::span<const double> target, std::span<const double> weights, double ridge,
               Job job);

  // Rows with the same key, such as those of a group or a period, may err alike, and then count for less than as many
  // others would.
  void cluster_by(std::span<const std::uint64_t> keys);

  // What each row's residual would be if it were left out, times the root of its weight.
  std::span<const double> errors() const { return errors_; }
  std::span<const double> scales() const { return scales_; }

  // A rough |t| for the product of each pair of columns of z-scores, at the cost of two products of matrices.
  Dense product_effects(const Matrix& left, const Matrix& right) const;

  // What each candidate would add by itself.
  std::vector<Effect> effects_of(Dense candidates) const;

  struct Rules {
    std::size_t tried = 0;  // How many candidates there were before any was passed over.
    double least_gain = 0;
    std::size_t most = 0;
    std::vector<bool> must_rise;  // If it is not empty: which candidates count only with a positive slope.
  };
  // Adds candidates to the model one by one: of those beyond chance, the one that gains most. The bar falls as they are
  // found, as Benjamini and Hochberg's does. Candidates may have gaps, which count as their mean.
  std::vector<Effect> add_best(Dense candidates, const Rules& rules);

 private:
  // Leaves of each column what the model's columns do not explain. Returns the squares that the ridge adds to each.
  std::vector<double> residualise(Dense& candidates) const;
  Effect effect_of(std::span<const double> own, double penalty) const;
  // Takes a direction of unit length into the model, unless the rows that are left out fare worse with it.
  bool accept(std::span<const double> direction);

  std::vector<double> scales_;  // The roots of the weights.
  double ridge_;
  Dense basis_;  // B, for which BBᵀ projects on the model's columns, shrunk by the ridge.
  std::vector<double> residuals_;
  std::vector<double> leverages_;
  std::vector<double> errors_;  // What each residual would be if its row were left out.
  Codes clusters_;              // Empty if each row is its own.
  Job job_;
};

}  // namespace tamis
