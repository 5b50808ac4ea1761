// A rough additive model, for its residuals.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/models/labels.h"

namespace tamis {

// Z-scores of the target, or of an indicator for each of its few commonest classes, less what the columns explain: by a
// line in each number, and a shrunken mean for each level. It is fitted by backfitting (Hastie and Tibshirani, 1990),
// on the columns that go best with each. The target's far values are clipped, so that a few rows decide nothing.
Dense additive_residuals(const GroupedMatrix& x, const Labels& labels, const Job& job);

// Takes the best line in a column from some residuals, whose mean is 0.
void remove_line(std::span<const double> values, std::span<double> residuals);

}  // namespace tamis
