#pragma once

#include <cstddef>
#include <limits>

namespace tamis {

inline constexpr std::size_t kAnyMemory = std::numeric_limits<std::size_t>::max();
inline constexpr std::size_t kLeastMemory = std::size_t{256} << 20U;

// Half of the machine's memory or, if that is less, of its container's limit.
std::size_t usual_memory();

// The most bytes of cells that may be held at once within `memory`. Working on them takes about three times as much.
constexpr std::size_t holdable(std::size_t memory) { return memory / 3 - kLeastMemory / 4; }

// Returns freed memory to the system, which the allocator would otherwise keep.
void release_memory();

// Has the allocator keep some freed memory, for work that frees and takes a few megabytes again and again. It holds for
// the whole process, so only a program should ask.
void reuse_memory();

}  // namespace tamis
