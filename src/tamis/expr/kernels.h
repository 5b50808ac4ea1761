// The vector loops of the evaluator. True is 1, false 0, and NaN a gap. `out` may be one of the operands.
#pragma once

#include <span>

#include "tamis/expr/expression.h"

namespace tamis {

void apply_unary(Op op, std::span<const double> a, double* out);
// Arithmetic, a comparison, `either` or `coalesce`. An operand with one cell has it for every row.
void apply_binary(Op op, std::span<const double> a, std::span<const double> b, std::span<double> out);

// Replaces the cells of `out` whose condition is true.
void replace_where(std::span<const double> condition, const double* values, double* out);

}  // namespace tamis
