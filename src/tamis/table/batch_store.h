#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Keeps the batches of a `scan`. The numbers and times of a long table are laid end to end as they come, so that
// `concatenate` need not copy a column whose batches all have one type.
class BatchStore {
 public:
  // Without `may_move`, the cells stay where they are.
  void add(Batch batch, bool may_move);
  bool empty() const { return batches_.empty(); }
  std::vector<Batch> release() && { return std::move(batches_); }

 private:
  void make_room(double share_fetched);

  std::vector<Batch> batches_;
  std::vector<std::size_t> starts_ = {0};     // The first row of each batch, and then the end.
  std::size_t moved_ = 0;                     // Batches whose cells lie in `cells_`.
  std::size_t capacity_ = 0;                  // In rows.
  std::vector<std::shared_ptr<void>> cells_;  // For each column, and for the lines.
};

}  // namespace tamis
