// The distinct values of a column that have the least hashes, each with its count (Bar-Yossef et al., 2002). It is
// mergeable and does not depend on the order of the rows. It is exact up to its capacity k; beyond, its count of
// distinct values is off by about 1/√k.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/table/column.h"

namespace tamis {

class Sketch {
 public:
  struct Entry {
    std::uint64_t hash = 0;
    std::size_t count = 0;
    double measure = 0;
  };

  Sketch() = default;
  explicit Sketch(std::size_t capacity) : capacity_(capacity) {}

  // Gaps are skipped. `measure` gives a number to keep with the value in a row.
  void update(const Column& column, const std::function<double(std::size_t row)>& measure);
  void merge(const Sketch& other) { add(other.entries_); }

  const std::vector<Entry>& entries() const { return entries_; }
  bool is_wanted() const { return capacity_ > 0; }
  bool is_exact() const { return entries_.size() < capacity_; }
  double distinct() const;
  // Whether at least nine in ten of so many cells are distinct, or may be within the error of a small sketch.
  bool is_mostly_distinct(double cells) const;
  // The ordered pairs of different rows that have the same value.
  double equal_pairs() const;

  void serialise(Archive& archive) { archive(capacity_, entries_); }

 private:
  void add(const std::vector<Entry>& others);

  std::size_t capacity_ = 0;
  std::vector<Entry> entries_;  // By hash.
};

}  // namespace tamis
