#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/stats/moments.h"

namespace tamis {

// The root of the share of some values' variance that lies between their groups; 0 if they are all equal.
double correlation_ratio(std::span<const Moments> groups);

// How closely a column of numbers goes with a target, from 0 to 1, over the rows where it is known: |r| for a target of
// numbers, and for classes the correlation ratio η, which is |r| when there are two. Mergeable.
class TargetAssociation {
 public:
  TargetAssociation() = default;
  explicit TargetAssociation(std::size_t classes) : by_class_(classes) {}

  void update(std::span<const double> values, std::span<const double> target);
  void merge(const TargetAssociation& other);
  // 0 if either is constant.
  double strength() const;

  void serialise(Archive& archive) { archive(correlation_, by_class_); }

 private:
  Correlation correlation_;
  std::vector<Moments> by_class_;
};

}  // namespace tamis
