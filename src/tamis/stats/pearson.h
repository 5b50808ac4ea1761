// Correlations between columns, each pair over the rows where both are known. NaN where either is constant there.
#pragma once

#include "tamis/base/job.h"
#include "tamis/table/matrix.h"

namespace tamis {

// A row for each column of the first matrix, and a column for each of the second.
struct Correlations {
  Dense values;
  Dense rows;  // How many each pair has.
};

// The matrices may have any stride. An infinite value is an error. Giving the same matrix twice halves the work.
Correlations pearson(const Matrix& a, const Matrix& b, const Job& job);

// Pearson's on ranks, with equal values sharing their mean rank. Each pair is ranked on its own rows.
Correlations spearman(const Matrix& a, const Matrix& b, const Job& job);

}  // namespace tamis
