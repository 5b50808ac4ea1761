// Vector loops over one column of reals, in which NaN is a gap. Highway picks the instructions at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace tamis {

struct Extent {
  std::size_t count = 0;  // Values that are not gaps.
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void merge(const Extent& other) { *this = {count + other.count, std::min(min, other.min), std::max(max, other.max)}; }
};

Extent extent_of(std::span<const double> values);

struct Deviations {
  double sum = 0;
  double sum_of_squares = 0;
};

// Sums of value · scale − centre.
Deviations deviations_from(std::span<const double> values, double scale, double centre);

struct Bracketed {
  std::size_t below = 0;
  std::size_t at_low = 0;
  std::size_t inside = 0;
  std::size_t at_high = 0;  // 0 if the ends are equal.

  void operator+=(const Bracketed& other) {
    below += other.below;
    at_low += other.at_low;
    inside += other.inside;
    at_high += other.at_high;
  }
};

// Counts values by where they lie, and copies those strictly between `low` and `high` to `inside`, which has room for
// all the values.
Bracketed bracket(std::span<const double> values, double low, double high, double* inside);

std::size_t count_outside(std::span<const double> values, double low, double high);
// The position of the first value from `first` on that is outside, or else the number of values.
std::size_t find_outside(std::span<const double> values, std::size_t first, double low, double high);

// Each of these writes as many values to `out` as it reads. Gaps stay gaps, except in `fill_gaps`. The first
// two return how many values they changed.
std::size_t clip(std::span<const double> values, double low, double high, double* out);
std::size_t fill_gaps(std::span<const double> values, double filling, double* out);
void mark_gaps(std::span<const double> values, double* out);
// (value − centre) / spread, without overflow where the difference alone would be too large.
void standardise(std::span<const double> values, double centre, double spread, double* out);
// value · factor + shift.
void stretch(std::span<const double> values, double factor, double shift, double* out);
// (value − centre) · factor, and 0 for a gap.
void shift_and_stretch(std::span<const double> values, double centre, double factor, double* out);
// Writes the row of each gap, and returns how many there are.
std::size_t list_gaps(std::span<const double> values, std::uint32_t* rows);
// The number of `edges`, which rise, that are at most the value.
void count_edges(std::span<const double> values, std::span<const double> edges, double* out);

}  // namespace tamis
