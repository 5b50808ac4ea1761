#include "tamis/io/columnar.h"

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include "tamis/io/arrow_status.h"
#include "tamis/io/bytes.h"
#include "tamis/io/layout.h"
#include "tamis/table/arrow_c.h"

namespace tamis {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;
using File = std::shared_ptr<arrow::io::RandomAccessFile>;

std::int64_t batch_rows(const arrow::Schema& schema) {
  return std::clamp(1'000'000 / std::max(1, schema.num_fields()), 64, 16'384);
}

ColumnarFile open_parquet(const File& file) {
  parquet::ArrowReaderProperties properties(/*use_threads=*/true);
  properties.set_pre_buffer(false);  // It would hold the whole file.
  parquet::arrow::FileReaderBuilder builder;
  parquet::ReaderProperties reading;
  reading.enable_buffered_stream();  // A page at a time, however large a group of rows is.
  check(builder.Open(file, reading));
  const std::shared_ptr<parquet::arrow::FileReader> reader = checked(builder.properties(properties)->Build());
  ColumnarFile opened{.format = "Parquet", .rows = reader->parquet_reader()->metadata()->num_rows()};
  check(reader->GetSchema(&opened.schema));
  reader->set_batch_size(batch_rows(*opened.schema));
  opened.start = [reader] {
    const std::shared_ptr<arrow::RecordBatchReader> batches = checked(reader->GetRecordBatchReader());
    return [reader, batches] { return checked(batches->Next()); };
  };
  return opened;
}

ColumnarFile open_ipc(const File& file, bool is_stream) {
  if (is_stream) {
    const auto open = [file] {
      const auto bytes = checked(arrow::io::RandomAccessFile::GetStream(file, 0, checked(file->GetSize())));
      return checked(arrow::ipc::RecordBatchStreamReader::Open(bytes));
    };
    return {.format = "Arrow", .schema = open()->schema(), .start = [open] {
              return [reader = open()] { return checked(reader->Next()); };
            }};
  }
  const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(file));
  return {"Arrow", reader->schema(), checked(reader->CountRows()), [reader] {
            return [reader, next = 0]() mutable {
              return next < reader->num_record_batches() ? checked(reader->ReadRecordBatch(next++)) : nullptr;
            };
          }};
}

class ColumnarSource final : public Source {
 public:
  explicit ColumnarSource(ColumnarFile file)
      : file_(std::move(file)), names_(distinct_names(file_.schema->field_names(), findings_)) {}

  const std::vector<std::string>& names() const override { return names_; }
  Findings findings() const override { return findings_; }
  Dialect dialect() const override { return {.format = file_.format}; }
  double share_fetched() const override {
    return file_.rows > 0 ? static_cast<double>(fetched_) / static_cast<double>(file_.rows) : 0;
  }

  void rewind() override {
    next_ = file_.start();
    rest_ = nullptr;
    fetched_ = 0;
  }

  Piece next() override {
    while (!rest_ || rest_->num_rows() == 0) {
      rest_ = next_();
      if (!rest_) return {};
    }
    const RecordBatch batch = rest_->Slice(0, batch_rows(*file_.schema));
    rest_ = rest_->Slice(batch->num_rows());
    const auto rows = static_cast<std::size_t>(batch->num_rows());
    return [batch, rows, first_row = std::exchange(fetched_, fetched_ + rows)] {
      Batch imported{.rows = rows, .first_row = first_row};
      for (const auto& column : batch->columns()) {
        const auto schema = make_arrow<ArrowSchema>();
        const auto array = make_arrow<ArrowArray>();
        check(arrow::ExportArray(*column, array.get(), schema.get()));
        imported.columns.push_back(import_column(*schema, array));
      }
      return imported;
    };
  }

 private:
  ColumnarFile file_;
  Findings findings_;
  std::vector<std::string> names_;
  std::function<RecordBatch()> next_;
  RecordBatch rest_;
  std::size_t fetched_ = 0;
};

}  // namespace

ColumnarFile open_columnar(const std::filesystem::path& path, Format format) {
  if (compression_of(path) != arrow::Compression::UNCOMPRESSED)
    fail("only text files can be read packed. Unpack it first");
  const File file = open_file(path);
  ColumnarFile opened = within(
      format == Format::parquet ? "this is not a sound Parquet file" : "this is not a sound Arrow file",
      [&] { return format == Format::parquet ? open_parquet(file) : open_ipc(file, extension_of(path) == ".arrows"); });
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

}  // namespace tamis
