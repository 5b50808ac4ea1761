// Mergeable counts of the distinct values in a column. Gaps are skipped.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "tamis/base/archive.h"

namespace tamis {

struct ValueCount {
  double value = 0;
  std::size_t count = 0;
};

// Every distinct value, so its memory grows with their number.
class ValueCounts {
 public:
  void update(std::span<const double> values);
  void merge(const ValueCounts& other);
  // The least of the most frequent values. NaN without values.
  double mode() const;

  void serialise(Archive& archive) { archive(runs_, joined_); }

 private:
  void join();

  std::vector<ValueCount> runs_;  // A value may stand several times.
  std::size_t joined_ = 0;        // The size after the last join.
};

// The few least distinct values above a floor, rising.
class LeastValues {
 public:
  LeastValues() = default;
  explicit LeastValues(std::size_t most, double floor = -std::numeric_limits<double>::infinity())
      : most_(most), floor_(floor) {}

  bool is_wanted() const { return most_ > 0; }
  // With a `sign` of −1 it sees the values negated, and so finds the greatest.
  void update(std::span<const double> values, double sign = 1);
  void merge(const LeastValues& other);
  const std::vector<ValueCount>& values() const { return values_; }

  void serialise(Archive& archive) { archive(most_, floor_, values_); }

 private:
  void add(ValueCount added);

  std::size_t most_ = 0;
  double floor_ = 0;
  std::vector<ValueCount> values_;
};

}  // namespace tamis
