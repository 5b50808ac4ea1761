// Exact quantiles in bounded memory, by the bracketing of Floyd and Rivest (1975): a sample says roughly where each
// wanted rank lies, and the next pass counts what is below that stretch and keeps what is inside. One pass serves up
// to 32,768 values, two nearly always serve several million, and three serve billions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/base/memory.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/thinned_values.h"

namespace tamis {

enum class QuartileRule : std::uint8_t {
  linear,    // NumPy's.
  halves,    // The medians of the lower and upper half, without the middle value of an odd count. For 0.25 and 0.75
             // alone.
  averaged,  // NumPy's "averaged_inverted_cdf".
};

class Quantiles {
 public:
  Quantiles() = default;
  // `capacity` is the number of values that the first pass keeps. Later passes keep eight times as many.
  explicit Quantiles(std::vector<double> probabilities, std::size_t capacity = 32'768);
  // The first and the third quartile.
  explicit Quantiles(QuartileRule rule) : Quantiles({0.25, 0.75}) { rule_ = rule; }

  // Before the first pass.
  void follow(QuartileRule rule) { rule_ = rule; }
  // Before the first pass: about this many values will come, so each part need keep only its share of the sample.
  // A `pilot` is such a sample from elsewhere. It saves a pass or, if it misleads, costs one; it changes no result.
  void expect(std::size_t values, std::size_t capacity, std::span<const double> pilot = {});

  // Gaps are skipped. The values must be finite.
  void update(std::span<const double> values);
  // `other` is a copy of this state, made at the start of the pass, that has seen other values.
  void merge(const Quantiles& other);
  // Returns true once the quantiles are known. Until then, the same values must be given again.
  bool end_pass();

  std::size_t count() const { return count_; }
  // The quantile at the i-th probability, interpolated linearly as NumPy does. NaN without values.
  double operator[](std::size_t i) const;

  void serialise(Archive& archive) {
    archive(probabilities_, rule_, capacity_, count_, counted_, is_bracketed_, found_, searches_);
  }

 private:
  // The search for some neighbouring ranks.
  struct Search {
    std::vector<std::size_t> ranks;
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    // Limits that are known to hold, for when the sample has misled.
    double floor = low;
    double ceiling = high;
    Bracketed counts;
    ThinnedValues sample;  // Of the values inside.

    void serialise(Archive& archive) { archive(ranks, low, high, floor, ceiling, counts, sample); }
  };

  struct Found {
    std::size_t rank;
    double value;
  };

  double position_of(double probability) const;
  void find_ranks();
  void narrow(Search& search, std::vector<Search>& next);

  std::vector<double> probabilities_;
  QuartileRule rule_ = QuartileRule::linear;
  std::size_t capacity_ = 0;
  std::size_t count_ = 0;
  bool counted_ = false;
  bool is_bracketed_ = false;  // From the start, by a pilot. There is then a search for each probability.
  std::vector<Found> found_;
  std::vector<Search> searches_;
};

// The same for values in memory.
std::vector<double> quantiles_of(std::span<const double> values, std::vector<double> probabilities);

// A box plot's limits. A value strictly outside them is an outlier.
struct Fences {
  double low = 0;
  double high = 0;
};

// Q1 − factor · IQR and Q3 + factor · IQR, kept finite.
Fences fences_of(double first_quartile, double third_quartile, double factor);

inline std::size_t count_outside(std::span<const double> values, Fences fences) {
  return count_outside(values, fences.low, fences.high);
}

// The capacity with which the quantiles of so many columns fit in a part of `memory`.
inline std::size_t quantile_capacity(std::size_t memory, std::size_t columns) {
  return memory == kAnyMemory ? 32'768 : std::clamp<std::size_t>(memory / 600 / columns, 32, 262'144);
}

}  // namespace tamis
