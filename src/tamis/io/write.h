// Writes CSV or TSV (also packed), Parquet or Arrow IPC, by the destination's extension.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "tamis/base/memory.h"
#include "tamis/io/outputs.h"
#include "tamis/io/read.h"

namespace tamis {

// A wrong call unless the extension names a format that can be written.
void check_writable(const std::filesystem::path& path);

// A failure to write, as apart from one in the source, throws this, which already names its file.
struct WriteFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Streams, in memory that does not grow with the rows. Returns their number. A Parquet file's footer does grow, and one
// that would outgrow `memory` is an error.
std::size_t write_table(Source& source, const Destination& destination, const Job& job,
                        std::size_t memory = kAnyMemory);

struct Copied {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

// Copies a Parquet or Arrow file with its own types, lists and binary included, but for the columns in `drop`.
Copied copy_columnar(const std::filesystem::path& path, std::span<const std::string> drop,
                     const Destination& destination, const Job& job, std::size_t memory = kAnyMemory);

// Arrow has threads of its own, which belong to the process. 0 leaves it all the cores.
void limit_io_threads(int threads);

}  // namespace tamis
