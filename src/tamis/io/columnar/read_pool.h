// The memory that Arrow reads Parquet and Arrow files into. Their pages and batches are as large as their writer made
// them, so the only way to stay within a limit is to refuse. The pool belongs to the process.
#pragma once

#include <arrow/type_fwd.h>

#include <cstddef>

namespace tamis {

arrow::MemoryPool* read_pool();

// Gives the pool its share of `memory`. It must come before any file is opened.
void limit_read_pool(std::size_t memory);

// Fails, with advice, if the status is that of a read beyond the limit.
void check_read_pool(const arrow::Status& status);

}  // namespace tamis
