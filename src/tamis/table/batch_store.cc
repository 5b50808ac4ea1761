#include "tamis/table/batch_store.h"

#include <algorithm>

#include "tamis/base/large_blocks.h"

namespace tamis {
namespace {

// Calls `visit(position, buffer)` for each buffer that has eight bytes for a row.
template <class Visit>
void for_each_buffer(Batch& batch, const Visit& visit) {
  for (std::size_t j = 0; j < batch.columns.size(); ++j) {
    std::visit(Overload{[&](Reals& reals) { visit(j, reals); }, [&](Integers& integers) { visit(j, integers); },
                        [&](Times& times) { visit(j, times.ticks); }, [](auto&) {}},
               batch.columns[j]);
  }
  if (!batch.lines.empty()) visit(batch.columns.size(), batch.lines);
}

}  // namespace

void BatchStore::add(Batch batch, std::size_t expected_rows) {
  const bool is_long = capacity_ > 0 || expected_rows * sizeof(double) >= kHugePage;
  const std::size_t first_new = rows_ + batch.rows > capacity_ && is_long ? 0 : batches_.size();
  std::size_t row = first_new == 0 ? 0 : rows_;
  rows_ += batches_.emplace_back(std::move(batch)).rows;
  if (!is_long) return;
  if (first_new == 0) {
    // Room that stays untouched costs no memory.
    capacity_ = std::max(expected_rows + expected_rows / 4, 2 * rows_);
    cells_.assign(batches_[0].columns.size() + 1, {});
  }
  for (Batch& own : std::span(batches_).subspan(first_new)) {
    for_each_buffer(own, [&]<class T>(std::size_t j, Buffer<T>& buffer) {
      if (!cells_[j]) cells_[j] = allocate_bytes(capacity_ * sizeof(T));
      T* place = static_cast<T*>(cells_[j].get()) + row;
      std::ranges::copy(buffer, place);
      buffer = {{place, buffer.size()}, cells_[j]};
    });
    row += own.rows;
  }
}

}  // namespace tamis
