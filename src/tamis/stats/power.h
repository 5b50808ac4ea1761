// Yeo and Johnson's power transform (2000). Gaps stay gaps, and `out` may be the input.
#pragma once

#include <span>

namespace tamis {

// ln(1 + |x|), with the sign of x.
void signed_logs(std::span<const double> values, double* out);
// The transform of the values that have such logarithms. It levels off before it would overflow.
void raise_logs(std::span<const double> logs, double power, double* out);

void yeo_johnson(std::span<const double> values, double power, double* out);
// A gap if the transform gives no such value.
double invert_yeo_johnson(double value, double power);

}  // namespace tamis
