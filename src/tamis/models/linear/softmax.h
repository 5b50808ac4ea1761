#pragma once

#include "tamis/linalg/panel.h"

namespace tamis {

// Turns decision values into probabilities, in place. With one column, it is that of the second class.
void to_probabilities(Panel values);

// The same, for rows with these labels and weights. It writes each value's derivative of their weighted log loss to
// `slopes`, and returns that loss.
double to_probabilities(Panel values, const double* labels, const double* weights, Panel slopes);

}  // namespace tamis
