#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Keeps the batches of a pass. The numbers and times of a long table are laid end to end as they come, so that
// `concatenate` then copies none of them, and they never take their memory twice.
class BatchStore {
 public:
  // `expected_rows` is a guess at those of all batches.
  void add(Batch batch, std::size_t expected_rows);
  bool empty() const { return batches_.empty(); }
  std::vector<Batch> release() && { return std::move(batches_); }

 private:
  std::vector<Batch> batches_;
  std::size_t rows_ = 0;
  std::size_t capacity_ = 0;                  // In rows. It is 0 for a short table, whose batches stay as they are.
  std::vector<std::shared_ptr<void>> cells_;  // For each column, and for the lines.
};

}  // namespace tamis
