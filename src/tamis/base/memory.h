#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string_view>

#include "tamis/base/message.h"

namespace tamis {

inline constexpr std::size_t kAnyMemory = std::numeric_limits<std::size_t>::max();
inline constexpr std::size_t kLeastMemory = std::size_t{256} << 20U;

// Half of the machine's memory or, if that is less, of its container's limit.
std::size_t usual_memory();

// The most bytes of cells that may be held at once within `memory`. Working on them takes about three times as much.
constexpr std::size_t holdable(std::size_t memory) { return memory / 3 - kLeastMemory / 4; }

// What the program itself and the batches under way leave of `memory`.
constexpr std::size_t usable(std::size_t memory) {
  return memory == kAnyMemory ? kAnyMemory : memory / 4 * 3 - kLeastMemory / 8;
}

// The most that the cells of one batch should take. Each thread has two batches under way.
inline constexpr std::size_t kBatchBytes = 8'000'000;

// How many rows of `row_bytes` fit in `bytes`: at least one, and at most `most`.
constexpr std::size_t rows_within(std::size_t bytes, double row_bytes, std::size_t most) {
  const double rows = static_cast<double>(bytes) / std::max(1.0, row_bytes);
  return rows >= static_cast<double>(most) ? most : std::max<std::size_t>(1, static_cast<std::size_t>(rows));
}

// Fails unless `bytes` are usable within `memory`. The error says `what` needs them, how much memory would do, and any
// other `remedy`.
void check_fits(double bytes, std::size_t memory, std::string_view what, const Message& remedy = {});

// Returns freed memory to the system, which the allocator would otherwise keep.
void release_memory();

// Has the allocator keep some freed memory, for work that frees and takes a few megabytes again and again. It holds for
// the whole process, so only a program should ask.
void reuse_memory();

}  // namespace tamis
