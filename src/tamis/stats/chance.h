// How surprising a statistic is.
#pragma once

#include <algorithm>
#include <cmath>

namespace tamis {

// The normal deviate that is as unlikely as a chi-square of that size (Wilson and Hilferty, 1931).
inline double chi_square_z(double statistic, double degrees) {
  const double variance = 2 / (9 * degrees);
  return (std::cbrt(statistic / degrees) - 1 + variance) / std::sqrt(variance);
}

// The deviate that one of so many tests of noise reaches about once in twenty times.
inline double z_beyond_chance(std::size_t tests) {
  return std::sqrt(2 * std::log(4 * std::max(1.0, static_cast<double>(tests))));
}

// The bar for one more discovery among so many tests. Noise clears the first about once in two hundred times.
inline double least_z(std::size_t tests, std::size_t found) {
  return found == 0 ? z_beyond_chance(10 * tests) : z_beyond_chance(std::max<std::size_t>(8, tests / found));
}

}  // namespace tamis
