#include "tamis/table/batch_store.h"

#include <algorithm>

#include "tamis/base/large_blocks.h"

namespace tamis {
namespace {

constexpr std::size_t kCellBytes = 8;

// Calls `visit(buffer)` if the column has `kCellBytes` for a row. The lines stand after the last column.
template <class Visit>
void visit_cells(Batch& batch, std::size_t j, const Visit& visit) {
  if (j == batch.columns.size()) return visit(batch.lines);
  std::visit(Overload{[&](Reals& reals) { visit(reals); }, [&](Integers& integers) { visit(integers); },
                      [&](Times& times) { visit(times.ticks); }, [](auto&) {}},
             batch.columns[j]);
}

}  // namespace

// The share can be far off, as when the first of many files is the largest, so the rows so far set a bound.
void BatchStore::make_room(double share_fetched) {
  const auto rows = static_cast<double>(starts_.back());
  capacity_ = static_cast<std::size_t>(std::clamp(1.25 * rows / share_fetched, 2 * rows, 16 * rows));
  cells_.assign(batches_[0].columns.size() + 1, {});
  moved_ = 0;
}

void BatchStore::add(Batch batch, bool may_move) {
  const double share_fetched = batch.share_fetched;
  starts_.push_back(starts_.back() + batch.rows);
  batches_.push_back(std::move(batch));
  // A column's first cell takes a whole huge page. The pages that no cell reaches take no memory.
  if (!may_move || share_fetched == 0 || starts_.back() * kCellBytes < kHugePage) return;
  if (starts_.back() > capacity_) make_room(share_fetched);
  for (std::size_t j = 0; j < cells_.size(); ++j) {
    for (std::size_t i = moved_; i < batches_.size(); ++i) {
      visit_cells(batches_[i], j, [&]<class T>(Buffer<T>& buffer) {
        if (buffer.empty()) return;
        if (!cells_[j]) cells_[j] = allocate_bytes(capacity_ * kCellBytes);
        T* place = static_cast<T*>(cells_[j].get()) + starts_[i];
        std::ranges::copy(buffer, place);
        buffer = {{place, buffer.size()}, cells_[j]};
      });
    }
  }
  moved_ = batches_.size();
}

}  // namespace tamis
