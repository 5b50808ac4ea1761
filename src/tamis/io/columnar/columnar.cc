#include "tamis/io/columnar/columnar.h"

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>
#include <parquet/size_statistics.h>
#include <nlohmann/json.hpp>

#include "tamis/base/memory.h"
#include "tamis/io/bytes.h"
#include "tamis/io/columnar/arrow_status.h"
#include "tamis/io/columnar/read_pool.h"
#include "tamis/io/columnar_source.h"
#include "tamis/io/header_names.h"
#include "tamis/io/periods.h"
#include "tamis/table/arrow_c.h"

namespace tamis {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;
using ArrowFile = std::shared_ptr<arrow::io::RandomAccessFile>;

// `text_bytes` is the mean size of a row's texts.
std::int64_t batch_rows(const arrow::Schema& schema, double text_bytes) {
  const auto columns = static_cast<std::size_t>(std::max(1, schema.num_fields()));
  return static_cast<std::int64_t>(
      rows_within(kBatchBytes / 2, text_bytes, std::clamp<std::size_t>(1'000'000 / columns, 64, 16'384)));
}

double text_bytes_in_row(const arrow::RecordBatch& batch) {
  std::int64_t bytes = 0;
  for (const auto& column : batch.columns()) {
    if (arrow::is_base_binary_like(column->type_id()) || arrow::is_binary_view_like(column->type_id()))
      bytes += arrow::util::TotalBufferSize(*column);
  }
  return static_cast<double>(bytes) / static_cast<double>(std::max<std::int64_t>(1, batch.num_rows()));
}

// In the group of rows that has the most.
double text_bytes_in_row(const parquet::FileMetaData& file) {
  double most = 0;
  for (int i = 0; i < file.num_row_groups(); ++i) {
    const auto group = file.RowGroup(i);
    double bytes = 0;
    for (int j = 0; j < file.num_columns(); ++j) {
      if (file.schema()->Column(j)->physical_type() != parquet::Type::BYTE_ARRAY) continue;
      const auto chunk = group->ColumnChunk(j);
      const auto sizes = chunk->size_statistics();
      bytes +=
          static_cast<double>(sizes && sizes->unencoded_byte_array_data_bytes ? *sizes->unencoded_byte_array_data_bytes
                                                                              : chunk->total_uncompressed_size());
    }
    if (group->num_rows() > 0) most = std::max(most, bytes / static_cast<double>(group->num_rows()));
  }
  return most;
}

template <class T>
T checked_read(arrow::Result<T> result) {
  check_read_pool(result.status());
  return checked(std::move(result));
}

// Spark, Hive and Impala write times as INT96, which carries no zone and holds UTC.
std::shared_ptr<arrow::Schema> with_int96_in_utc(const arrow::Schema& schema, const parquet::SchemaDescriptor& stored) {
  arrow::FieldVector fields = schema.fields();
  for (int j = 0; j < stored.num_columns(); ++j) {
    if (stored.Column(j)->physical_type() != parquet::Type::INT96) continue;
    auto& field = fields[static_cast<std::size_t>(stored.group_node()->FieldIndex(*stored.GetColumnRoot(j)))];
    if (field->type()->id() == arrow::Type::TIMESTAMP)
      field = field->WithType(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"));
  }
  return arrow::schema(std::move(fields), schema.metadata());
}

RecordBatch viewed_as(const std::shared_ptr<arrow::Schema>& schema, const arrow::RecordBatch& batch) {
  arrow::ArrayVector columns = batch.columns();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const auto& type = schema->fields()[j]->type();
    if (type->id() == arrow::Type::TIMESTAMP) columns[j] = checked(columns[j]->View(type));
  }
  return arrow::RecordBatch::Make(schema, batch.num_rows(), std::move(columns));
}

ColumnarFile open_parquet(const ArrowFile& file, Int96 times) {
  parquet::ArrowReaderProperties properties(/*use_threads=*/true);
  properties.set_pre_buffer(false);                                    // It would hold the whole file.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds reach only from 1677 to 2262.
  parquet::arrow::FileReaderBuilder builder;
  parquet::ReaderProperties reading(read_pool());
  reading.enable_buffered_stream();  // A page at a time, however large a group of rows is.
  check(builder.Open(file, reading));
  const std::shared_ptr<parquet::arrow::FileReader> reader =
      checked(builder.memory_pool(read_pool())->properties(properties)->Build());
  const auto metadata = reader->parquet_reader()->metadata();
  ColumnarFile opened{.format = "Parquet", .rows = metadata->num_rows()};
  check(reader->GetSchema(&opened.schema));
  if (times == Int96::in_utc) opened.schema = with_int96_in_utc(*opened.schema, *metadata->schema());
  reader->set_batch_size(batch_rows(*opened.schema, text_bytes_in_row(*metadata)));
  opened.start = [reader, schema = opened.schema] {
    const std::shared_ptr<arrow::RecordBatchReader> batches = checked_read(reader->GetRecordBatchReader());
    return [reader, schema, batches] {
      const RecordBatch batch = checked_read(batches->Next());
      return batch ? viewed_as(schema, *batch) : nullptr;
    };
  };
  return opened;
}

ColumnarFile open_ipc(const ArrowFile& file, bool is_stream) {
  const arrow::ipc::IpcReadOptions options{.memory_pool = read_pool()};
  if (is_stream) {
    const auto open = [file, options] {
      const auto bytes = checked(arrow::io::RandomAccessFile::GetStream(file, 0, checked(file->GetSize())));
      return checked(arrow::ipc::RecordBatchStreamReader::Open(bytes, options));
    };
    return {.format = "Arrow", .schema = open()->schema(), .start = [open] {
              return [reader = open()] { return checked_read(reader->Next()); };
            }};
  }
  const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(file, options));
  return {"Arrow", reader->schema(), checked(reader->CountRows()), [reader] {
            return [reader, next = 0]() mutable {
              return next < reader->num_record_batches() ? checked_read(reader->ReadRecordBatch(next++)) : nullptr;
            };
          }};
}

// Such as M or Q-DEC, if the column holds pandas' periods.
std::optional<std::string> period_frequency(const arrow::Field& field) {
  const auto metadata = field.metadata();
  if (!metadata || field.type()->id() != arrow::Type::INT64 ||
      metadata->Get("ARROW:extension:name").ValueOr("") != "pandas.period")
    return std::nullopt;
  const auto about = nlohmann::json::parse(metadata->Get("ARROW:extension:metadata").ValueOr(""), nullptr, false);
  return about.contains("freq") && about["freq"].is_string() ? about["freq"].get<std::string>() : "";
}

class ColumnarSource final : public Source {
 public:
  explicit ColumnarSource(ColumnarFile file)
      : file_(std::move(file)), names_(distinct_names(file_.schema->field_names(), findings_)) {
    for (std::size_t j = 0; j < names_.size(); ++j) {
      if (auto frequency = period_frequency(*file_.schema->fields()[j])) periods_[j] = std::move(*frequency);
    }
  }

  const std::vector<std::string>& names() const override { return names_; }
  Findings findings() const override { return findings_; }
  Dialect dialect() const override { return {.format = file_.format}; }
  double share_fetched() const override {
    return file_.rows > 0 ? static_cast<double>(fetched_) / static_cast<double>(file_.rows) : 0;
  }

  void rewind() override {
    next_ = nullptr;
    rest_ = nullptr;
    next_ = file_.start();
    fetched_ = 0;
  }

  Piece next() override {
    while (!rest_ || rest_->num_rows() == 0) {
      rest_ = nullptr;
      if (next_) rest_ = next_();
      if (!rest_) {
        next_ = nullptr;  // It holds a page of each column.
        return {};
      }
      slice_rows_ = batch_rows(*file_.schema, text_bytes_in_row(*rest_) / 2);
    }
    const RecordBatch batch = rest_->Slice(0, slice_rows_);
    rest_ = rest_->Slice(batch->num_rows());
    const auto rows = static_cast<std::size_t>(batch->num_rows());
    return [this, batch, rows, first_row = std::exchange(fetched_, fetched_ + rows)] {
      Batch imported{.rows = rows, .first_row = first_row};
      for (const auto& column : batch->columns()) {
        const auto schema = make_arrow<ArrowSchema>();
        const auto array = make_arrow<ArrowArray>();
        check(arrow::ExportArray(*column, array.get(), schema.get()));
        imported.columns.push_back(import_column(*schema, array));
      }
      for (const auto& [j, frequency] : periods_)
        imported.columns[j] = period_starts(std::get<Integers>(imported.columns[j]), frequency);
      return imported;
    };
  }

 private:
  ColumnarFile file_;
  Findings findings_;
  std::vector<std::string> names_;
  std::map<std::size_t, std::string> periods_;  // The frequency of each column of them.
  std::function<RecordBatch()> next_;
  RecordBatch rest_;
  std::int64_t slice_rows_ = 0;
  std::size_t fetched_ = 0;
};

}  // namespace

ColumnarFile open_columnar(const std::filesystem::path& path, Format format, Int96 times) {
  const std::optional<TemporaryFile> copy = copy_if_piped(path);
  const ArrowFile file = checked(arrow::io::ReadableFile::Open((copy ? copy->path() : path).string(), read_pool()));
  ColumnarFile opened =
      within(format == Format::parquet ? "this is not a sound Parquet file" : "this is not a sound Arrow file", [&] {
        return format == Format::parquet ? open_parquet(file, times)
                                         : open_ipc(file, checked(file->ReadAt(0, 6))->ToString() != "ARROW1");
      });
  if (std::cmp_greater(opened.schema->num_fields(), kMostColumns))
    fail("it has more than {} columns, the limit", grouped(kMostColumns));
  // Arrow trusts a file's offsets and its UTF-8 unless it is asked to check them.
  opened.start = [start = std::move(opened.start)] {
    return [next = start()] {
      RecordBatch batch = next();
      if (batch) within("the file is damaged", [&] { check(batch->ValidateFull()); });
      return batch;
    };
  };
  return opened;
}

std::unique_ptr<Source> as_source(ColumnarFile file) { return std::make_unique<ColumnarSource>(std::move(file)); }

std::unique_ptr<Source> open_columnar_source(const std::filesystem::path& path, Format format) {
  return as_source(open_columnar(path, format));
}

}  // namespace tamis
