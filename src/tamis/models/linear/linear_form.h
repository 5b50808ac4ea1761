// Grouped columns as linear models take them.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/models/validation/folds.h"

namespace tamis {

enum class Gaps : std::uint8_t { stay, become_mean };

// Z-scores. A category becomes a column for each of its hundred commonest levels, a gap being one.
struct LinearForm {
  LinearForm(const GroupedMatrix& raw, Gaps gaps, const Job& job);
  LinearForm(const LinearForm&) = delete;
  LinearForm& operator=(const LinearForm&) = delete;

  // The standard deviation of what each group adds to the outputs. For one column, that is the size of its coefficient.
  std::vector<double> effects(const Dense& coefficients) const;

  Dense cells;
  GroupedMatrix x;
};

// Z-scores of the labels, or of an indicator for each class; of two classes, for one.
Dense linear_targets(const Labels& labels);

// The groups in the order that they enter the Lasso path of any target, until there are `count`. The last column or
// columns of `rows` are the centred targets.
std::vector<std::size_t> entry_order(const Dense& rows, const GroupedMatrix& x, std::size_t count, const Job& job);

}  // namespace tamis
