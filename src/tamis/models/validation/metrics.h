// Scores of predictions. Each is NaN where it is undefined: R² for a constant truth, AUC for one class.
#pragma once

#include <span>

#include "tamis/models/labels.h"
#include "tamis/table/matrix.h"

namespace tamis {

// `weights` has one for each row, or is empty.
double r_squared(std::span<const double> truth, std::span<const double> predicted,
                 std::span<const double> weights = {});

// How well scores put the rows of a class before the rest.
struct Separation {
  double auc = 0;     // The area under the ROC curve, with ties counted as halves.
  double pr_auc = 0;  // Average precision.
  double ks = 0;      // The widest gap between the two distributions of the scores.
};

// `scores` has a column for each class. The result is for `positive` if there are two classes, and otherwise the mean
// over those that are present.
Separation separation_of(const Labels& truth, const Matrix& scores, std::span<const double> weights = {},
                         std::size_t positive = 1);
inline double area_under_curve(const Labels& truth, const Matrix& scores) { return separation_of(truth, scores).auc; }

// The mean negative logarithm of the probability given to the true class.
double log_loss(const Labels& truth, const Matrix& probabilities, std::span<const double> weights = {});

}  // namespace tamis
