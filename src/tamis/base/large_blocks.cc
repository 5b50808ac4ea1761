#include "tamis/base/large_blocks.h"

#include <sys/mman.h>
#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <new>

namespace tamis {
namespace {

struct Mapping {
  void* start = nullptr;
  std::size_t size = 0;
};

class FreedBlocks {
 public:
  Mapping take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        blocks_, [&](Mapping block) { return block.size >= size && block.size <= size + size / 8; });
    if (found == blocks_.end()) return {};
    const Mapping taken = *found;
    blocks_.erase(found);
    bytes_ -= taken.size;
    return taken;
  }

  void give(Mapping block) {
    if (block.size > most_bytes_ || madvise(block.start, block.size, MADV_FREE) != 0) {
      munmap(block.start, block.size);
      return;
    }
    const std::scoped_lock lock(mutex_);
    blocks_.push_front(block);
    for (bytes_ += block.size; bytes_ > most_bytes_; blocks_.pop_back()) {
      munmap(blocks_.back().start, blocks_.back().size);
      bytes_ -= blocks_.back().size;
    }
  }

  void limit(std::size_t bytes) { most_bytes_ = bytes; }

 private:
  std::mutex mutex_;
  std::deque<Mapping> blocks_;  // The latest first.
  std::size_t bytes_ = 0;
  std::atomic<std::size_t> most_bytes_ = 0;
};

// Never destroyed, since buffers may be freed while the process ends.
FreedBlocks& freed_blocks() {
  static FreedBlocks* const blocks = std::make_unique<FreedBlocks>().release();
  return *blocks;
}

}  // namespace

std::shared_ptr<void> allocate_large_block(std::size_t size) {
  const std::size_t needed = (size + kHugePage - 1) / kHugePage * kHugePage + kHugePage;
  Mapping mapping = freed_blocks().take(needed);
  const bool is_fresh = mapping.start == nullptr;
  if (is_fresh) mapping = {mmap(nullptr, needed, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), needed};
  if (mapping.start == MAP_FAILED) throw std::bad_alloc();
  std::shared_ptr<void> owner(mapping.start, [mapping](void*) { freed_blocks().give(mapping); });
  void* block = mapping.start;
  std::size_t space = mapping.size;
  std::align(kHugePage, size, block, space);
#ifdef MADV_HUGEPAGE
  if (is_fresh) madvise(block, size, MADV_HUGEPAGE);
#endif
  return {std::move(owner), block};
}

void keep_freed_blocks(std::size_t bytes) { freed_blocks().limit(bytes); }

}  // namespace tamis
