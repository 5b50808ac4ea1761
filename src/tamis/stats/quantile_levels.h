// Between values and their levels from 0 to 1. A gap gives a gap.
#pragma once

#include <span>

namespace tamis {

inline constexpr double kLeastLevel = 1e-7;  // `probit` takes levels nearer to 0 or 1 as this near.

// `quantiles` are at evenly spaced levels, from the least value to the greatest, with straight lines between them. The
// ends give 0 and 1, and any other value that several quantiles share gets the middle of their levels.
void levels_among(std::span<const double> values, std::span<const double> quantiles, double* out);
// From sorted values, as NumPy interpolates it.
double quantile_at(double level, std::span<const double> sorted);

// The normal deviate at a level, which is first brought within 10⁻⁷ of the ends.
double probit(double level);
// And back. The deviates of those ends give 0 and 1.
double normal_level(double deviate);

}  // namespace tamis
