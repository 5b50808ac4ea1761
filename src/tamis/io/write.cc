#include "tamis/io/write.h"

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/cast.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <arrow/util/thread_pool.h>
#include <fcntl.h>
#include <unistd.h>

#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/io/bytes.h"
#include "tamis/io/columnar/arrow_status.h"
#include "tamis/io/columnar/columnar.h"
#include "tamis/io/columnar/dictionaries.h"
#include "tamis/io/columnar/parquet_writer.h"
#include "tamis/io/csv/csv_writer.h"
#include "tamis/io/write_behind.h"
#include "tamis/table/arrow_c.h"

namespace tamis {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

bool is_text(const std::filesystem::path& path) {
  return format_of(path) == Format::csv || format_of(path) == Format::tsv;
}

std::shared_ptr<arrow::Array> to_array(const Column& column) {
  ArrowSchema schema{};
  ArrowArray array{};
  export_column(column, schema, array);
  return checked(arrow::ImportArray(&array, &schema));
}

RecordBatch to_record_batch(const Batch& batch, std::span<const std::string> names) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (std::size_t j = 0; j < names.size(); ++j) {
    arrays.push_back(to_array(batch.columns[j]));
    fields.push_back(arrow::field(names[j], arrays.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), static_cast<std::int64_t>(batch.rows), arrays);
}

// A file that takes text or record batches.
class Sink {
 public:
  Sink(const Destination& destination, std::size_t memory) : path_(destination.path), memory_(memory) {
    writing([&] {
      // Closing a file that was truncated waits for the disk on ext4, even if it was empty.
      std::error_code absent;
      const int flags =
          O_WRONLY | O_CREAT | O_CLOEXEC | (std::filesystem::is_empty(destination.staging, absent) ? 0 : O_TRUNC);
      const int file = destination.staging == "-" ? dup(STDOUT_FILENO) : open(destination.staging.c_str(), flags, 0666);
      if (file < 0) fail("{}", std::generic_category().message(errno));
      stream_ = checked(arrow::io::FileOutputStream::Open(file));
      behind_.emplace(file);
      if (compression_of(path_) == Compression::none) return;
      constexpr std::array kCodecs = {arrow::Compression::UNCOMPRESSED, arrow::Compression::GZIP,
                                      arrow::Compression::BZ2, arrow::Compression::ZSTD};
      codec_ = checked(arrow::util::Codec::Create(kCodecs[static_cast<std::size_t>(compression_of(path_))], 3));
      stream_ = checked(arrow::io::CompressedOutputStream::Make(codec_.get(), stream_));
    });
  }

  void write(std::string_view text) {
    writing([&] { check(stream_->Write(text)); });
  }

  void write(const arrow::RecordBatch& batch, double share_done) {
    writing([&] {
      if (!schema_) start(batch);
      arrow::ArrayVector columns = batch.columns();
      for (std::size_t j = 0; j < columns.size(); ++j) columns[j] = as_first(j, std::move(columns[j]));
      const RecordBatch cast = arrow::RecordBatch::Make(schema_, batch.num_rows(), columns);
      parquet_ ? parquet_->write(cast, share_done) : check(ipc_->WriteRecordBatch(*cast));
    });
  }

  // For a Parquet file whose writer holds the columns.
  void write(const Batch& batch, std::span<const std::string> names, double share_done) {
    if (!schema_) {
      write(*to_record_batch(batch, names), share_done);
      return;
    }
    writing([&] {
      for (std::size_t j = 0; j < names.size(); ++j) {
        const auto* reals = std::get_if<Reals>(&batch.columns[j]);
        reals != nullptr && schema_->fields()[j]->type()->id() == arrow::Type::DOUBLE
            ? parquet_->hold(j, *reals)
            : parquet_->hold(j, as_first(j, to_array(batch.columns[j])));
      }
      parquet_->end_batch(static_cast<std::int64_t>(batch.rows), share_done);
    });
  }

  void close() {
    writing([&] {
      if (parquet_) parquet_->close();
      if (ipc_) check(ipc_->Close());
      behind_->finish();
      behind_.reset();
      check(stream_->Close());
    });
  }

 private:
  template <class Work>
  void writing(const Work& work) {
    try {
      work();
      if (behind_) behind_->advance();
    } catch (const Error& error) {
      throw WriteFailure(fmt::format("{} cannot be written: {}", path_.string(), error.what()));
    }
  }

  // Batches can differ in whether a column's numbers came as integers.
  std::shared_ptr<arrow::Array> as_first(std::size_t j, std::shared_ptr<arrow::Array> column) const {
    const arrow::Field& field = *schema_->fields()[j];
    if (column->type()->Equals(field.type())) return column;
    if (arrow::is_numeric(field.type()->id()) && !arrow::is_numeric(column->type_id()) &&
        column->null_count() < column->length())
      fail("column {} starts with numbers and goes on with text. Write CSV, or fit with {} for it as text",
           in_quotes(field.name()), hint("type"));
    return checked(arrow::compute::Cast(*column, field.type()));
  }

  void start(const arrow::RecordBatch& first) {
    const auto& schema = schema_ = first.schema();
    if (format_of(path_) == Format::arrow) {
      ipc_ = checked(extension_of(path_) == ".arrows" ? arrow::ipc::MakeStreamWriter(stream_, schema)
                                                      : arrow::ipc::MakeFileWriter(stream_, schema));
      return;
    }
    parquet_.emplace(first, stream_, memory_);
  }

  std::filesystem::path path_;
  std::size_t memory_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::optional<WriteBehind> behind_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<ParquetWriter> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
};

void refuse_opaque(const Batch& batch, std::span<const std::string> names) {
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (const auto* opaque = std::get_if<Opaque>(&batch.columns[j])) {
      fail("column {} is of type {}, which can only be copied as it is to Parquet or Arrow. Give {} for it",
           in_quotes(names[j]), opaque->type, hint("drop"));
    }
  }
}

// For a text file, decimals and single precision keep their own digits, and binary that is text stays text.
RecordBatch with_own_digits(RecordBatch batch) {
  for (int j = 0; j < batch->num_columns(); ++j) {
    const arrow::Type::type type = batch->column(j)->type_id();
    if (!arrow::is_decimal(type) && type != arrow::Type::FLOAT && !arrow::is_binary(type)) continue;
    const auto text = arrow::compute::Cast(*batch->column(j), arrow::utf8());
    if (text.ok()) batch = checked(batch->SetColumn(j, arrow::field(batch->column_name(j), arrow::utf8()), *text));
  }
  return batch;
}

}  // namespace

void check_writable(const std::filesystem::path& path) {
  const Format format = format_of(path);
  const bool is_packed = compression_of(path) != Compression::none;
  if ((!is_text(path) && format != Format::parquet && format != Format::arrow) || (is_packed && !is_text(path))) {
    misuse("{} cannot be written: an output ends in .csv, .tsv, .csv.gz, .csv.zst, .parquet or .arrow", path.string());
  }
}

std::size_t write_table(Source& source, const Destination& destination, const Job& job, std::size_t memory) {
  struct Encoded {
    std::size_t rows;
    std::string text;
    RecordBatch batch;
    Batch columns;
  };
  const bool as_text = is_text(destination.path);
  const char separator = format_of(destination.path) == Format::tsv ? '\t' : ',';
  Sink sink(destination, memory);
  std::size_t rows = 0;
  job.begin("Writing " + destination.path.filename().string(), kScanProgress);
  const bool as_columns =
      format_of(destination.path) == Format::parquet && ParquetWriter::holds_columns(source.names().size(), memory);
  const auto encode = [&](Batch batch) {
    refuse_opaque(batch, source.names());
    if (as_text) return Encoded{.rows = batch.rows, .text = csv_rows(batch, separator)};
    if (as_columns) return Encoded{.rows = batch.rows, .columns = std::move(batch)};
    return Encoded{.rows = batch.rows, .batch = to_record_batch(batch, source.names())};
  };
  scan(source, job, encode, [&](const Encoded& encoded) {
    if (encoded.rows == 0) return;
    if (as_text && rows == 0) sink.write(csv_header(source.names(), separator));
    const double share_done = static_cast<double>(job.progress().done) / kScanProgress;
    as_text      ? sink.write(encoded.text)
    : as_columns ? sink.write(encoded.columns, source.names(), share_done)
                 : sink.write(*encoded.batch, share_done);
    rows += encoded.rows;
  });
  if (rows == 0) fail("the table has no rows");
  sink.close();
  return rows;
}

Copied copy_columnar(const std::filesystem::path& path, std::span<const std::string> drop,
                     const Destination& destination, const Job& job, std::size_t memory) {
  const bool as_text = is_text(destination.path);
  ColumnarFile file = open_columnar(path, format_of(path), as_text ? Int96::in_utc : Int96::as_stored);
  const std::vector<std::string> names = file.schema->field_names();
  std::vector<int> kept;
  for (const std::size_t j : columns_except(drop, names)) kept.push_back(static_cast<int>(j));
  const auto narrowed = [kept, as_text](const RecordBatch& batch) {
    const RecordBatch chosen = checked(batch->SelectColumns(kept));
    return as_text ? with_own_digits(chosen) : chosen;
  };
  const RecordBatch empty = narrowed(checked(arrow::RecordBatch::MakeEmpty(file.schema)));
  file.schema = empty->schema();
  file.start = [narrowed, start = std::move(file.start)] {
    return [narrowed, next = start()] {
      const RecordBatch batch = next();
      return batch ? narrowed(batch) : nullptr;
    };
  };
  if (as_text) return {write_table(*as_source(std::move(file)), destination, job, memory), kept.size()};
  if (format_of(destination.path) == Format::arrow) file = with_fixed_dictionaries(std::move(file));
  Sink sink(destination, memory);
  Copied copied{.columns = kept.size()};
  job.begin("Writing " + destination.path.filename().string(), static_cast<std::size_t>(file.rows));
  for (const auto next = file.start(); const RecordBatch batch = next();) {
    copied.rows += static_cast<std::size_t>(batch->num_rows());
    sink.write(*batch, file.rows > 0 ? static_cast<double>(copied.rows) / static_cast<double>(file.rows) : 0);
    job.advance(static_cast<std::size_t>(batch->num_rows()));
  }
  if (copied.rows == 0) sink.write(*empty, 1);
  sink.close();
  return copied;
}

void limit_io_threads(int threads) {
  if (threads > 0) check(arrow::SetCpuThreadPoolCapacity(threads));
}

}  // namespace tamis
