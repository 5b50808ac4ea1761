#include "tamis/base/buffer.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace tamis {

std::shared_ptr<void> allocate_bytes(std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (size >= kHugePage) {
    const std::size_t mapped = size + kHugePage;
    void* block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    std::shared_ptr<void> owner(block, [mapped](void* start) { munmap(start, mapped); });
    std::size_t space = mapped;
    std::align(kHugePage, size, block, space);
    madvise(block, size, MADV_HUGEPAGE);
    return {std::move(owner), block};
  }
#endif
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the size is known only now.
  return std::make_shared_for_overwrite<std::uint64_t[]>(size / sizeof(std::uint64_t) + 1);
}

}  // namespace tamis
