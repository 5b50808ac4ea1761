// Exact Shapley values of trees. A row's values and the base value sum to the model's output, at any depth.
//
// Results go to `out` by row, then feature, then output. Working memory does not grow with the rows, and a row's digits
// depend neither on the other rows nor on the threads.
#pragma once

#include <span>
#include <vector>

#include "tamis/explain/edges.h"
#include "tamis/models/forest.h"

namespace tamis {

// Path-dependent (Lundberg, Erion and Lee, 2018): a feature that is left out follows both branches, by their cover.
std::vector<double> expected_values(const Forest& forest);
void shap_values(const Forest& forest, const Matrix& x, std::span<double> out, const Job& job);

// The same for many calls on a few rows each. It keeps the tables of the first trees, up to about 100 MB.
class PathExplainer {
 public:
  // The forest must outlive it.
  PathExplainer(const Forest& forest, const Job& job);
  void shap_values(const Matrix& x, std::span<double> out, const Job& job) const;

 private:
  const Forest* forest_;
  std::vector<EdgeTables> tables_;
};

// By row, feature, feature and output. Each row of a matrix sums to that feature's value.
void shap_interactions(const Forest& forest, const Matrix& x, std::span<double> out, const Job& job);

// Interventional: a feature that is left out takes its value from a background row. The base value is the mean output
// over the background. A path with more than 1,024 different features is refused.
void interventional_shap(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out,
                         const Job& job);

// The same for the probability of a model whose one output is log odds. Against each background row, the values of the
// log odds are stretched to sum to the change in probability (Lundberg and others, 2020).
void probability_shap(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out,
                      const Job& job);

}  // namespace tamis
