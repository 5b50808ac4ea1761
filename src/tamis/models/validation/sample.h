#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Chooses about `size` training rows by their keys, so the choice does not depend on batches or machines. A rare class
// is sampled more densely, so that it is not lost. A row of weight 0 is never chosen.
class Sampler {
 public:
  Sampler() = default;
  // `counts` has the number of rows in each class, or one count for a target of numbers.
  Sampler(std::span<const std::size_t> counts, std::size_t size, std::uint64_t seed);

  std::vector<std::uint32_t> choose(const Batch& batch) const;

 private:
  std::vector<double> rates_;
  std::uint64_t seed_ = 0;
};

}  // namespace tamis
