#include "tamis/io/columnar/read_pool.h"

#include <arrow/memory_pool.h>
#include <arrow/status.h>

#include "tamis/base/error.h"
#include "tamis/base/memory.h"

namespace tamis {
namespace {

// Never destroyed, since Arrow's threads may free buffers while the process ends.
arrow::MemoryPool*& current_pool() {
  static arrow::MemoryPool* pool = arrow::default_memory_pool();
  return pool;
}

}  // namespace

arrow::MemoryPool* read_pool() { return current_pool(); }

void limit_read_pool(std::size_t memory) {
  // Arrow's own allocator is faster, but keeps tens of megabytes for each thread.
  arrow::MemoryPool* base = memory < 2 * kLeastMemory ? arrow::system_memory_pool() : arrow::default_memory_pool();
  current_pool() = std::make_unique<arrow::CappedMemoryPool>(
                       base, static_cast<std::int64_t>(std::max(memory / 2, memory / 4 * 3 - kLeastMemory / 2)))
                       .release();
}

void check_read_pool(const arrow::Status& status) {
  if (status.IsOutOfMemory())
    fail("its pages or batches are too large to read within {}. Give more, or save it in smaller groups of rows",
         hint("memory"));
}

}  // namespace tamis
