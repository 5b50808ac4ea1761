// The weights of rows in a linear model.
#pragma once

#include <span>

#include "tamis/models/validation/folds.h"

namespace tamis {

// Their sum, or the number of rows if there are none. It fails unless they suit the rows.
double total_of(std::span<const double> weights, std::size_t rows);

// Fails unless both parts of each split have some weight.
void check_weights_of(std::span<const Split> splits, std::span<const double> weights);

}  // namespace tamis
