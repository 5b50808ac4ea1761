// Chooses lags and windows from a table's spacing in time, and from what they add to a linear model.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "tamis/stats/kernels.h"
#include "tamis/steps/construct/past_columns.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// A mergeable sample in which rows keep their neighbours: the latest rows of some groups.
class SeriesSample {
 public:
  // Of the columns of numbers at `positions`.
  SeriesSample(const Setup& setup, std::vector<std::size_t> positions);

  void update(const Batch& batch);
  void merge(const SeriesSample& later);
  void serialise(Archive& archive) { archive(keys_, cells_, times_); }

  struct Choice {
    Offset horizon;
    std::vector<PastColumn> columns;  // Without their names.
  };
  // A horizon in periods becomes a duration if the times are evenly spaced.
  Choice choose(Offset horizon, bool takes_target);

 private:
  struct Key {
    std::uint64_t group;
    double age;  // The time, negated.
    std::int64_t position;
    auto operator<=>(const Key&) const = default;
  };

  std::size_t width() const { return positions_.size() + 1; }
  // Keeps the rows with the least keys, in their order.
  void thin();

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  std::size_t most_rows_;
  Extent times_;  // Of all the rows.
  std::vector<Key> keys_;
  std::vector<double> cells_;  // Row by row, with the target last.
};

}  // namespace tamis
