// Order statistics of values that are at hand.
#pragma once

#include <cstddef>
#include <span>

namespace tamis {

inline constexpr std::size_t kFewValuesToSelect = 512;

// Finds values by rank among `values`, which it reorders. Ranks are best asked for in rising order.
class Selector {
 public:
  Selector(std::span<double> values, std::size_t ranks);

  std::size_t size() const { return values_.size(); }
  double operator()(std::size_t rank);

 private:
  std::span<double> values_;
  bool is_sorted_;
  std::size_t placed_ = 0;  // So many of the least values come first, with their greatest last.
};

// Of at most kFewValuesToSelect, without the gaps. NaN if there is no other.
double median_of_few(std::span<const double> values);

}  // namespace tamis
