#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tamis {

// The values that are not gaps, rising, and the row of each. Equal values keep their order.
struct Sorted {
  std::vector<double> values;
  std::vector<std::uint32_t> rows;
};

Sorted sort_values(std::span<const double> values);

}  // namespace tamis
