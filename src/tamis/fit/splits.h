// Which rows train and which are held out, for a score.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tamis/steps/core/learner.h"

namespace tamis {

struct ScoredSplit {
  std::vector<std::uint32_t> training;
  std::vector<std::vector<std::uint32_t>> held_out;  // Each part gives one score.
};

// Three parts in all: of three splits or, with `single`, of one that holds out a quarter. With a time, training rows
// come before the held-out ones, and a row without a time is on neither side. Otherwise rows with the same key, or of
// the same group, stay on one side.
std::vector<ScoredSplit> splits_for_score(const Batch& rows, KeyColumns key_columns, const Training& training,
                                          bool single);

// What `Batch::blocks` holds. A row without a group is one by itself.
Buffer<std::uint64_t> blocks_of(const Batch& rows, KeyColumns key_columns);

}  // namespace tamis
