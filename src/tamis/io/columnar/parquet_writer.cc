#include "tamis/io/columnar/parquet_writer.h"

#include <arrow/array.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/chunked_array.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/compression.h>
#include <arrow/util/thread_pool.h>

#include <bit>
#include <cmath>

#include "tamis/base/memory.h"
#include "tamis/io/columnar/arrow_status.h"

namespace tamis {
namespace {

constexpr std::size_t kMostGroupBytes = std::size_t{256} << 20U;
constexpr std::size_t kGroupBytesForColumn = 8192;               // Well above what it adds to the footer.
constexpr std::size_t kMemoryForColumn = std::size_t{2} << 20U;  // With less, Arrow's groups would be too many.
constexpr std::size_t kMostWaitingBytes = std::size_t{32} << 20U;
constexpr std::int64_t kMostHeldRows = 262'144;
constexpr std::int64_t kMostRows =
    110'000;                              // With one more batch, a column of doubles still fits Arrow's buffer of 1 MB.
constexpr std::size_t kChunkBytes = 500;  // Besides its cells.
constexpr double kFooterBytes = 2400;     // For each column of each group.

// Doubles with all their digits, as measurements and z-scores are.
bool is_incompressible(const arrow::Array& cells) {
  constexpr std::int64_t kFewestRows = 1024;
  constexpr std::int64_t kMostTried = 8192;
  if (cells.type_id() != arrow::Type::DOUBLE || cells.length() - cells.null_count() < kFewestRows) return false;
  std::vector<double> known;
  for (const std::optional<double> cell : dynamic_cast<const arrow::DoubleArray&>(cells)) {
    if (cell && std::ssize(known) < kMostTried) known.push_back(*cell);
  }
  const auto bytes = arrow::Buffer::Wrap(known);
  const auto codec = checked(arrow::util::Codec::Create(arrow::Compression::SNAPPY));
  std::vector<std::uint8_t> packed(static_cast<std::size_t>(codec->MaxCompressedLen(bytes->size(), bytes->data())));
  return 10 * checked(codec->Compress(bytes->size(), bytes->data(), std::ssize(packed), packed.data())) >
         9 * bytes->size();
}

}  // namespace

void ParquetWriter::HeldColumn::append(double value, bool is_null) {
  const bool is_zero = !is_null && std::bit_cast<std::uint64_t>(value) == 0;
  is_zero_.push_back(is_zero);
  if (is_zero) return;
  is_null_.push_back(is_null);
  values_.push_back(value);
}

std::size_t ParquetWriter::HeldColumn::append(std::span<const double> values) {
  const std::size_t before = bytes();
  for (const double value : values) append(value, std::isnan(value));
  return bytes() - before;
}

std::size_t ParquetWriter::HeldColumn::append(const std::shared_ptr<arrow::Array>& cells) {
  if (cells->type_id() != arrow::Type::DOUBLE) {
    chunks_.push_back(cells);
    return kChunkBytes + static_cast<std::size_t>(checked(arrow::util::ReferencedBufferSize(*cells)));
  }
  const auto& reals = dynamic_cast<const arrow::DoubleArray&>(*cells);
  const std::size_t before = bytes();
  for (std::int64_t row = 0; row < reals.length(); ++row) append(reals.Value(row), reals.IsNull(row));
  return bytes() - before;
}

std::shared_ptr<arrow::ChunkedArray> ParquetWriter::HeldColumn::release() {
  HeldColumn held = std::exchange(*this, {});
  if (!held.chunks_.empty()) return std::make_shared<arrow::ChunkedArray>(std::move(held.chunks_));
  arrow::DoubleBuilder builder(arrow::system_memory_pool());
  check(builder.Reserve(std::ssize(held.is_zero_)));
  for (std::size_t next = 0; const bool is_zero : held.is_zero_) {
    !is_zero&& held.is_null_[next] ? builder.UnsafeAppendNull()
                                   : builder.UnsafeAppend(is_zero ? 0 : held.values_[next]);
    next += is_zero ? 0 : 1;
  }
  return std::make_shared<arrow::ChunkedArray>(checked(builder.Finish()));
}

ParquetWriter::ParquetWriter(const arrow::RecordBatch& first, std::shared_ptr<arrow::io::OutputStream> stream,
                             std::size_t memory)
    : memory_(memory),
      columns_(first.schema()->fields().size()),
      held_(holds_columns(columns_, memory) ? columns_ : 0),
      most_rows_(held_.empty() ? std::clamp<std::int64_t>(4'000'000 / first.num_columns(), 1024, kMostRows)
                               : kMostHeldRows) {
  parquet::WriterProperties::Builder properties;
  properties.memory_pool(&pool_)->compression(arrow::Compression::SNAPPY)->max_row_group_length(2 * most_rows_);
  // A page that is filled at once is not copied to grow or to shrink.
  const std::int64_t page_rows = std::clamp<std::int64_t>(first.num_rows(), 8192, 16'384);
  properties.write_batch_size(page_rows)->max_rows_per_page(page_rows);
  if (!held_.empty()) properties.disable_write_page_index();  // It is held until the end, too.
  const arrow::Schema& schema = *first.schema();
  for (int j = 0; const auto& field : schema.fields()) {
    if (is_incompressible(*first.column(j++))) properties.compression(field->name(), arrow::Compression::UNCOMPRESSED);
    if (arrow::is_floating(field->type()->id()) || field->type()->id() == arrow::Type::TIMESTAMP)
      properties.disable_dictionary(field->name());  // Slow, and seldom smaller.
  }
  file_ = checked(parquet::arrow::FileWriter::Open(
      schema, &pool_, std::move(stream), properties.build(),
      parquet::ArrowWriterProperties::Builder().store_schema()->set_use_threads(true)->build()));
}

bool ParquetWriter::holds_columns(std::size_t columns, std::size_t memory) {
  return columns > memory / kMemoryForColumn;
}

void ParquetWriter::write(std::shared_ptr<arrow::RecordBatch> batch, double share_done) {
  if (held_.empty()) {
    const auto bytes = static_cast<std::size_t>(checked(arrow::util::ReferencedBufferSize(*batch)));
    waiting_.push_back({std::move(batch), bytes, share_done});
    waiting_bytes_ += bytes;
    encode_waiting(std::min(memory_ / 32, kMostWaitingBytes));
    return;
  }
  for (std::size_t j = 0; j < held_.size(); ++j) hold(j, batch->column(static_cast<int>(j)));
  end_batch(batch->num_rows(), share_done);
}

void ParquetWriter::encode_waiting(std::size_t bytes_may_wait) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    if (rows_ == 0 && ended_groups_ > 0 && !flush_.valid()) {
      flush_ = std::async(arrow::GetCpuThreadPoolCapacity() > 1 ? std::launch::async : std::launch::deferred, [this] {
        check(file_->NewBufferedRowGroup());
        // The footer's small entries would keep the allocator from returning the buffers between them.
        if (memory_ < 2 * kLeastMemory) release_memory();
      });
    }
    if (flush_.valid()) {
      if (waiting_bytes_ < bytes_may_wait && flush_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout)
        return;
      flush_.get();
    }
    const Waiting& next = waiting_.front();
    check(file_->WriteRecordBatch(*next.batch));
    waiting_bytes_ -= next.bytes;
    end_batch(next.batch->num_rows(), next.share_done);
  }
}

void ParquetWriter::end_batch(std::int64_t rows, double share_done) {
  rows_ += rows;
  for (; held_.empty() && rows_ > 2 * most_rows_; rows_ -= 2 * most_rows_) ++ended_groups_;  // Arrow ends those itself.
  const std::size_t bytes = held_.empty() ? static_cast<std::size_t>(pool_.bytes_allocated()) : held_bytes_;
  const std::size_t most_bytes =
      std::min(std::clamp(columns_ * kGroupBytesForColumn, memory_ / 14, memory_ / 4), kMostGroupBytes);
  const double groups = std::max(1.0, static_cast<double>(ended_groups_) / (share_done > 0 ? share_done : 1));
  check_fits(static_cast<double>(most_bytes) + kFooterBytes * static_cast<double>(columns_) * groups, memory_,
             "the Parquet file's footer", "write CSV");
  if (bytes > most_bytes || rows_ >= most_rows_) end_group();
}

void ParquetWriter::end_group() {
  if (!held_.empty()) check(file_->NewRowGroup());
  for (HeldColumn& column : held_) check(file_->WriteColumnChunk(column.release()));
  if (!held_.empty()) release_memory();
  rows_ = 0;
  held_bytes_ = 0;
  ++ended_groups_;
}

void ParquetWriter::close() {
  encode_waiting(0);
  if (!held_.empty() && rows_ > 0) end_group();
  check(file_->Close());
}

}  // namespace tamis
