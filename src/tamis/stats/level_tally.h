// Exact counts of a column's levels, in bounded memory. Up to a capacity k, one pass counts them all. Beyond it, that
// pass finds candidates (Misra and Gries, 1982) and a second counts them, which gives every level with more than
// 1/(k + 1) of the rows. Mergeable; the result does not depend on the batches.
#pragma once

#include <memory>

#include "tamis/base/archive.h"
#include "tamis/table/levels.h"

namespace tamis {

inline constexpr std::size_t kMostTalliedLevels = 200'000;

class LevelTally {
 public:
  explicit LevelTally(std::size_t capacity = kMostTalliedLevels) : capacity_(capacity) {}

  void update(const Levels& cells);
  void merge(const LevelTally& other);
  // Returns true once the counts are known. Until then, the same cells must be given again.
  bool end_pass();

  // The empty name is that of blank cells.
  const LevelCounts& counts() const { return counts_; }
  // The rows whose levels were too rare to keep.
  std::size_t others() const { return others_; }

  void serialise(Archive& archive);

 private:
  void thin();

  std::size_t capacity_;
  LevelCounts counts_;
  std::size_t rows_ = 0;
  std::size_t others_ = 0;
  bool overflowed_ = false;
  std::shared_ptr<const std::vector<std::string>> candidates_;  // Sorted. Only in the second pass.
};

}  // namespace tamis
