#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/base/buffer.h"

namespace tamis {

// The offsets of the bytes that are `first` or `second`, if there are exactly `count`. The text is under 4 GB.
std::optional<Buffer<std::uint32_t>> find_marks(std::string_view text, char first, char second, std::size_t count);

}  // namespace tamis
