#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Chooses about `size` training rows by their keys, so the choice does not depend on batches or machines. A rare class
// is sampled more densely, so that it is not lost. A row of weight 0 is never chosen.
class Sampler {
 public:
  Sampler() = default;
  // `counts` has the number of rows in each class, or one count for a target of numbers. A class that has enough rows
  // gets at least `least_share` of what it would get if all were equally common.
  Sampler(std::span<const std::size_t> counts, std::size_t size, std::uint64_t seed, double least_share = 0.1);
  // With the chance for a row of each class.
  Sampler(std::vector<double> rates, std::uint64_t seed) : rates_(std::move(rates)), seed_(seed) {}

  std::vector<std::uint32_t> choose(const Batch& batch) const;
  bool operator==(const Sampler&) const = default;

 private:
  std::vector<double> rates_;
  std::uint64_t seed_ = 0;
};

// Remembers what was chosen from the latest batches, since each of their columns asks for the same rows.
class SampleCache {
 public:
  Buffer<std::uint32_t> rows(const Sampler& sampler, const Batch& batch);

 private:
  struct Entry {
    Sampler sampler;
    Buffer<std::uint64_t> keys;  // While it is held, no other batch can have their address.
    Buffer<std::uint32_t> rows;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace tamis
