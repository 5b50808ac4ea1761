// Whether the previous value is a better guess for a gap than the median is.
#pragma once

#include <vector>

#include "tamis/steps/core/learner.h"

namespace tamis {

// A mergeable state. From each period it keeps the earliest known cells of a few groups, which are true neighbours.
class NeighbourTrial {
 public:
  void update(std::span<const double> values, const Batch& batch, const KeyColumns& key_columns);
  void merge(const NeighbourTrial& later);
  void serialise(Archive& archive) { archive(stretches_); }

  // By the mean absolute error on those cells. With too few of them, it is not.
  bool favours_previous() const;

 private:
  struct Cell {
    std::uint64_t group = 0;
    double time = 0;
    std::int64_t position = 0;
    double value = 0;

    bool operator<(const Cell& other) const {
      return std::tie(group, time, position) < std::tie(other.group, other.time, other.position);
    }
  };

  static void thin(std::vector<Cell>& stretch);

  std::vector<std::vector<Cell>> stretches_;
};

}  // namespace tamis
