// Scores of predictions. Each is NaN where it is undefined: R² for a constant truth, AUC for one class.
#pragma once

#include <span>

#include "tamis/models/labels.h"
#include "tamis/table/matrix.h"

namespace tamis {

double r_squared(std::span<const double> truth, std::span<const double> predicted);

// The area under the ROC curve, with ties counted as halves. `scores` has a column for each class; the result is the
// mean, over the classes that are present, of each against the rest.
double area_under_curve(const Labels& truth, const Matrix& scores);

// The mean negative logarithm of the probability given to the true class.
double log_loss(const Labels& truth, const Matrix& probabilities);

}  // namespace tamis
