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
  const LevelCounts& counts() const;
  // The rows whose levels were too rare to keep.
  std::size_t others() const { return others_; }

  void serialise(Archive& archive);

 private:
  // Counts by the codes of one list of names, which the batches of a table in memory share.
  struct ByCode {
    Texts names;
    std::vector<std::size_t> counts;  // From that of gaps.
  };

  void add(std::span<const std::string_view> names, std::span<const std::size_t> counts);
  void settle();
  void thin();

  std::size_t capacity_;
  ByCode latest_;
  Dictionary index_;
  std::vector<Texts> owned_;         // The bytes of its names.
  std::vector<std::size_t> totals_;  // By its codes.
  std::shared_ptr<const LevelCounts> counts_;
  std::size_t rows_ = 0;
  std::size_t others_ = 0;
  bool overflowed_ = false;
  bool recounts_ = false;  // It is the second pass, and only the names in the index count.
};

}  // namespace tamis
