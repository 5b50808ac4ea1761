#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/labels.h"

namespace tamis {

struct Split {
  std::vector<std::uint32_t> training;
  std::vector<std::uint32_t> held_out;
};

Split all_rows(std::size_t rows);

// Fails unless each has rows on both sides, all among the table's.
void check_splits(std::span<const Split> splits, std::size_t rows);

// Deals rows into folds of nearly equal size. Rows with the same key stay together, and each class is spread evenly.
// The folds depend on the keys and the seed, not on the order of the rows.
class FoldPlan {
 public:
  FoldPlan(std::span<const std::uint64_t> keys, const Labels& labels, std::size_t folds, std::uint64_t seed);

  std::size_t fold_of(std::size_t row) const { return folds_[row]; }
  // Holds out the folds from `first` up to, but not including, `last`.
  Split split(std::size_t first, std::size_t last) const;

 private:
  std::vector<std::uint32_t> folds_;
};

}  // namespace tamis
