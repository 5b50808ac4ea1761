// Exact relations between columns and a target of numbers, found on a sample of the rows. They allow for rounding, and
// for a few odd rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tamis/table/matrix.h"

namespace tamis {

inline constexpr std::size_t kFewestLeakRows = 30;

// Whether one never falls as the other rises, or never rises, in 99 rows of 100. Rows with a gap are skipped.
bool is_monotone(std::span<const double> x, std::span<const double> y);

// Whether a column that is in the target's order was made from it: if equal targets have equal values, or it is the
// target or its logarithm in other units. Otherwise the target may be a rounded reading of the column.
bool is_made_from(std::span<const double> x, std::span<const double> target);

struct SumPart {
  std::size_t column = 0;
  double weight = 0;
  double share = 0;  // The deviation that it adds, over the target's.
};

// Two columns or more, of which the target is a weighted sum. A gap counts as 0. The largest part comes first.
std::vector<SumPart> find_sum(const Matrix& x, std::span<const double> target);

struct Product {
  std::size_t first = 0;
  std::size_t second = 0;
  bool is_quotient = false;  // The first over the second.
  bool is_exact = false;     // Otherwise it holds to 2%.
};

// The pairs of columns whose product or quotient is one multiple of the target, in nine rows of ten.
std::vector<Product> find_products(const Matrix& x, std::span<const double> target);

}  // namespace tamis
