// Files that are packed by gzip, bzip2 or zstd.
#pragma once

#include <cstdint>
#include <functional>

namespace tamis {

enum class Compression : std::uint8_t { none, gzip, bzip2, zstd };

// Fills `out` with the next bytes, and returns their number, which is less than `size` only at the end.
using ByteReader = std::function<std::size_t(char* out, std::size_t size)>;

// Streams that follow each other are read as one. A damaged or unfinished one is an error.
ByteReader unpacked(ByteReader packed, Compression compression);

}  // namespace tamis
