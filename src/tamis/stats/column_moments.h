#pragma once

#include <vector>

#include "tamis/base/job.h"
#include "tamis/stats/moments.h"
#include "tamis/table/matrix.h"

namespace tamis {

// Of each column of a matrix of any stride, in one pass. The stride changes no digit.
std::vector<Moments> column_moments(const Matrix& x, const Job& job);

// A view of a column if the stride is 1, and otherwise a copy.
Reals column_of(const Matrix& x, std::size_t j);

}  // namespace tamis
