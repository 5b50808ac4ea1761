#include "tamis/stats/quantile_levels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "tamis/table/column.h"

namespace tamis {
namespace {

double normal_cdf(double deviate) { return std::erfc(-deviate / std::numbers::sqrt2) / 2; }

// `below` is the last quantile that is at most the value.
double level_of(double value, std::size_t below, std::span<const double> quantiles) {
  if (std::isnan(value)) return kGap;
  if (value <= quantiles.front() || value >= quantiles.back()) return value <= quantiles.front() ? 0 : 1;
  double place = static_cast<double>(below) +
                 (value / 2 - quantiles[below] / 2) / (quantiles[below + 1] / 2 - quantiles[below] / 2);
  if (value == quantiles[below])
    place = (static_cast<double>(std::ranges::lower_bound(quantiles, value) - quantiles.begin()) +
             static_cast<double>(below)) /
            2;
  return place / static_cast<double>(quantiles.size() - 1);
}

}  // namespace

void levels_among(std::span<const double> values, std::span<const double> quantiles, double* out) {
  constexpr std::size_t kSearches = 16;  // Side by side, so that none waits for its own last step.
  for (std::size_t first = 0; first < values.size(); first += kSearches) {
    const std::span some = values.subspan(first, std::min(kSearches, values.size() - first));
    std::array<std::size_t, kSearches> below{};
    for (std::size_t left = quantiles.size(); left > 1; left -= left / 2) {
      for (std::size_t i = 0; i < some.size(); ++i)
        below[i] += static_cast<std::size_t>(quantiles[below[i] + left / 2] <= some[i]) * (left / 2);
    }
    for (std::size_t i = 0; i < some.size(); ++i) out[first + i] = level_of(some[i], below[i], quantiles);
  }
}

double quantile_at(double level, std::span<const double> sorted) {
  if (std::isnan(level)) return kGap;
  const double place = std::clamp(level, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  // Rounding must not take a quantile off the value that it falls on.
  if (const double whole = std::round(place); std::abs(place - whole) < 1e-9)
    return sorted[static_cast<std::size_t>(whole)];
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[below + 1], place - static_cast<double>(below));
}

// Abramowitz and Stegun's formula 26.2.23, and then Halley's method.
double probit(double level) {
  if (std::isnan(level)) return kGap;
  const double tail = std::max(std::min(level, 1 - level), kLeastLevel);
  const double t = std::sqrt(-2 * std::log(tail));
  double deviate =
      (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (int round = 0; round < 2; ++round) {
    const double step =
        (normal_cdf(deviate) - tail) * std::sqrt(2 * std::numbers::pi) * std::exp(deviate * deviate / 2);
    deviate -= step / (1 + deviate * step / 2);
  }
  return level == 0.5 ? 0 : std::copysign(deviate, level - 0.5);
}

double normal_level(double deviate) {
  const double tail = normal_cdf(-std::abs(deviate));
  const double kept = tail < 1.001 * kLeastLevel ? 0 : tail;
  return deviate < 0 ? kept : 1 - kept;
}

}  // namespace tamis
