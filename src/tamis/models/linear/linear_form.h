// Grouped columns as linear models take them.
#pragma once

#include <span>
#include <vector>

#include <optional>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/models/validation/folds.h"

namespace tamis {

enum class Gaps : std::uint8_t { stay, become_mean };

// An indicator that keeps its size lets a penalty hold a rare level's coefficient down.
enum class Indicators : std::uint8_t { scaled, keep_size };

// Z-scores. A category becomes a column for each of its hundred commonest levels, a gap being one.
struct LinearForm {
  LinearForm(const GroupedMatrix& raw, Gaps gaps, const Job& job, Indicators indicators = Indicators::scaled);
  LinearForm(const LinearForm&) = delete;
  LinearForm& operator=(const LinearForm&) = delete;

  // The standard deviation of what each group adds to the outputs. For one column, that is the size of its coefficient.
  std::vector<double> effects(const Dense& coefficients) const;

  // Other rows with the same columns, in this form.
  Dense of(const Matrix& raw, const Job& job) const;

  Dense cells;
  GroupedMatrix x;

 private:
  struct Term {
    std::size_t column = 0;
    std::optional<double> level;  // Its code, or a gap.
    double centre = 0;
    double spread = 0;  // 0 for a constant.

    void read(const Matrix& raw, std::span<double> out) const;
    void scale(Gaps gaps, std::span<double> values) const;
  };

  Gaps gaps_;
  std::vector<Term> terms_;
};

// Z-scores of the labels, or of an indicator for each class; of two classes, for one.
Dense linear_targets(const Labels& labels);

// The groups in the order that they enter the Lasso path of any target, until there are `count`. The last column or
// columns of `rows` are the centred targets.
std::vector<std::size_t> entry_order(const Dense& rows, const GroupedMatrix& x, std::size_t count, const Job& job);

}  // namespace tamis
