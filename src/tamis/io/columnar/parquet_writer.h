// Writes Parquet within a limit of memory. A group of rows is held until it is whole, and the footer, which describes
// each column of each group, is held until the end. So groups must be neither too large nor too many.
#pragma once

#include <arrow/memory_pool.h>
#include <arrow/type_fwd.h>
#include <parquet/arrow/writer.h>

#include <deque>
#include <future>
#include <memory>
#include <span>
#include <vector>

namespace tamis {

class ParquetWriter {
 public:
  // `first` is only looked at, to see which columns are worth compressing.
  ParquetWriter(const arrow::RecordBatch& first, std::shared_ptr<arrow::io::OutputStream> stream, std::size_t memory);

  // `share_done` is how much of the table has been fetched, so that too large a footer is refused early.
  void write(std::shared_ptr<arrow::RecordBatch> batch, double share_done);
  void close();

  // Whether it holds the columns of so wide a table itself. If so, a batch may also be given a column at a time, which
  // spares making an Arrow array of each; NaN is then a gap.
  static bool holds_columns(std::size_t columns, std::size_t memory);
  void hold(std::size_t column, std::span<const double> values) { held_bytes_ += held_[column].append(values); }
  void hold(std::size_t column, const std::shared_ptr<arrow::Array>& cells) {
    held_bytes_ += held_[column].append(cells);
  }
  void end_batch(std::int64_t rows, double share_done);

 private:
  // A column of the next group. Indicators and terms are mostly zeros, which take a bit each.
  class HeldColumn {
   public:
    // Each returns about how many bytes that took.
    std::size_t append(std::span<const double> values);
    std::size_t append(const std::shared_ptr<arrow::Array>& cells);
    std::shared_ptr<arrow::ChunkedArray> release();

   private:
    void append(double value, bool is_null);
    std::size_t bytes() const { return is_zero_.capacity() / 8 + values_.capacity() * sizeof(double); }

    std::vector<bool> is_zero_;
    std::vector<bool> is_null_;   // For each cell that is not zero.
    std::vector<double> values_;  // Likewise.
    arrow::ArrayVector chunks_;   // If the cells are not doubles.
  };

  struct Waiting {
    std::shared_ptr<arrow::RecordBatch> batch;
    std::size_t bytes = 0;
    double share_done = 0;
  };

  // One thread copies a whole group to the file. Batches wait meanwhile, so that the other threads can go on making
  // them.
  void encode_waiting(std::size_t bytes_may_wait);
  void end_group();

  // Arrow's own pool would keep three times as much.
  arrow::ProxyMemoryPool pool_{arrow::system_memory_pool()};
  std::size_t memory_;
  std::size_t columns_;
  std::unique_ptr<parquet::arrow::FileWriter> file_;
  // Arrow encodes all the columns side by side, with about 30 KB for each. Too many are held here instead, and given to
  // it one at a time.
  std::vector<HeldColumn> held_;
  std::size_t held_bytes_ = 0;
  std::int64_t most_rows_;
  std::int64_t rows_ = 0;  // In the open group.
  std::size_t ended_groups_ = 0;
  std::deque<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::future<void> flush_;  // Last, so that it ends before what it uses.
};

}  // namespace tamis
