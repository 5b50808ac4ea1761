#include "tamis/base/buffer.h"

#include <cstdint>

#include "tamis/base/large_blocks.h"

namespace tamis {

std::shared_ptr<void> allocate_bytes(std::size_t size) {
  if (size >= kHugePage) return allocate_large_block(size);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the size is known only now.
  return std::make_shared_for_overwrite<std::uint64_t[]>(size / sizeof(std::uint64_t) + 1);
}

}  // namespace tamis
