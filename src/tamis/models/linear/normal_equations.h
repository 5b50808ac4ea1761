// Least squares and ridge from the products of the columns, which is the fastest way where it keeps their digits.
#pragma once

#include <optional>
#include <vector>

#include "tamis/models/linear.h"
#include "tamis/models/linear/fold_products.h"

namespace tamis {

// Nothing if the design is wide, or too ill-conditioned.
std::optional<LinearModel> solve_normal_equations(const Design& design, double penalty, const Job& job);

// `means` are those of the features, and then of the targets.
LinearModel model_of(std::span<const double> means, Dense coefficients, double penalty);

}  // namespace tamis
