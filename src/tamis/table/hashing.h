// Hashes of cells and rows. They are the same on every machine, since the sample of rows depends on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

// Folds each cell, from the row `first` on, into the hash of its row. Equal values hash alike, whatever their column's
// type or list of names.
void hash_cells(const Column& column, std::span<std::uint64_t> hashes, std::size_t first = 0);

// What a column's hashes say of it. It does not depend on the order of the rows, or on their batches.
struct Fingerprint {
  std::uint64_t least = ~std::uint64_t{0};
  std::uint64_t greatest = 0;
  std::uint64_t sum = 0;  // Of the hashes, each mixed with its row's key.

  void update(std::span<const std::uint64_t> hashes, const std::uint64_t* keys);
  void merge(const Fingerprint& other);
};

// The rows for which the first draw of `Random(seed ^ key)` is at most `most`.
std::vector<std::uint32_t> rows_drawn(std::span<const std::uint64_t> keys, std::uint64_t seed, std::uint64_t most);

}  // namespace tamis
