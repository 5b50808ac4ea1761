#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tamis/base/archive.h"

namespace tamis {

// One value from each run of `stride`, at a place that varies so that periodic data cannot mislead. It is mergeable.
struct ThinnedValues {
  std::vector<double> values;
  std::size_t stride = 1;  // A power of 2, which grows to keep the values within a capacity.

  // `more` have been thinned by `their_stride`. The `salt` varies the places.
  void add(std::span<const double> more, std::size_t their_stride, std::size_t capacity, std::size_t salt);
  void drop_gaps();
  void serialise(Archive& archive) { archive(values, stride); }
};

}  // namespace tamis
