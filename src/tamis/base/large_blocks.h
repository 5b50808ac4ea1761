// Memory for large buffers, straight from the system.
#pragma once

#include <cstddef>
#include <memory>

namespace tamis {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// Uninitialised, and on huge pages where there are any, which makes touching it first several times cheaper.
std::shared_ptr<void> allocate_large_block(std::size_t size);

// Keeps up to so many bytes of such blocks when they are freed, since a fresh one costs as much as filling it. The
// system may still take their pages back. By default none are kept.
void keep_freed_blocks(std::size_t bytes);

}  // namespace tamis
