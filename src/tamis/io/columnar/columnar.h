// Parquet and Arrow IPC files, which carry their own types.
#pragma once

#include <arrow/type_fwd.h>

#include <filesystem>
#include <functional>
#include <memory>

#include "tamis/io/read.h"

namespace tamis {

struct ColumnarFile {
  std::string format;
  std::shared_ptr<arrow::Schema> schema;
  std::int64_t rows = 0;  // 0 if the file does not say.
  // Starts a pass. The function that it returns gives each batch, and then null.
  std::function<std::function<std::shared_ptr<arrow::RecordBatch>()>()> start;
};

// Parquet's INT96 times are in UTC but carry no zone. An exact copy gives them none.
enum class Int96 : std::uint8_t { in_utc, as_stored };

ColumnarFile open_columnar(const std::filesystem::path& path, Format format, Int96 times = Int96::in_utc);

std::unique_ptr<Source> as_source(ColumnarFile file);

}  // namespace tamis
