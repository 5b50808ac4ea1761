// A table's typed rows, batch by batch.
#include <future>

#include "tamis/base/error.h"
#include "tamis/infer/table.h"

namespace tamis {
namespace {

Column as_read(Column column, const ColumnReading& reading) {
  return reading.has_reals && std::holds_alternative<Integers>(column) ? to_reals(column) : std::move(column);
}

class TypedSource final : public Source {
 public:
  TypedSource(const Table& table, std::size_t most_rows)
      : source_(table.source),
        spill_(table.spill),
        schema_(table.schema),
        names_(schema_.names()),
        readings_(table.readings),
        own_gaps_(schema_.missing),
        batch_rows_(table.batch_rows),
        most_rows_(most_rows),
        rows_(table.rows.rows) {}

  const std::vector<std::string>& names() const override { return names_; }
  double share_fetched() const override { return static_cast<double>(fetched_) / static_cast<double>(rows_); }

  void rewind() override {
    if (spill_ && !spill_->is_sound()) spill_.reset();
    if (!spill_) source_->rewind();
    raw_count_ = offset_ = length_ = fetched_ = 0;
  }

  // The first of a raw batch's slices to be wanted decodes it.
  Piece next() override {
    while (offset_ == length_) {
      Piece piece = spill_ ? next_spilled() : source_->next();
      if (static_cast<bool>(piece) == (raw_count_ == batch_rows_.size())) fail("it changed while it was being read");
      if (!piece) return {};
      raw_ = std::async(std::launch::deferred, std::move(piece));
      offset_ = 0;
      length_ = batch_rows_[raw_count_++];
    }
    const std::size_t slices = (length_ - offset_ + most_rows_ - 1) / most_rows_;
    const std::size_t count = (length_ - offset_) / slices;
    return [this, raw = raw_, length = length_, count, offset = std::exchange(offset_, offset_ + count),
            first_row = std::exchange(fetched_, fetched_ + count)] {
      if (raw.get().rows != length) fail("it changed while it was being read");
      std::vector<CellCounter> strays(readings_.size());
      Batch batch = slice(raw.get(), offset, count);
      if (!spill_) batch = read_rows(batch, readings_, own_gaps_, strays);
      refine_rows(batch, schema_.fields, Job(1));
      batch.first_row = first_row;
      return batch;
    };
  }

 private:
  Piece next_spilled() const {
    if (raw_count_ == spill_->batches.size()) return {};
    return [this, place = spill_->fetch(raw_count_)] {
      Batch batch = spill_->read(place);
      const std::vector<Column> all = std::exchange(batch.columns, {});
      for (const ColumnReading& reading : readings_) batch.columns.push_back(as_read(all[reading.spilled], reading));
      return batch;
    };
  }

  Source* source_;
  std::shared_ptr<Spill> spill_;
  Schema schema_;
  std::vector<std::string> names_;
  std::vector<ColumnReading> readings_;
  OwnGaps own_gaps_;
  std::vector<std::size_t> batch_rows_;
  std::size_t most_rows_;
  std::size_t rows_;

  std::shared_future<Batch> raw_;
  std::size_t raw_count_ = 0;
  std::size_t offset_ = 0;
  std::size_t length_ = 0;
  std::size_t fetched_ = 0;
};

}  // namespace

Batch read_rows(const Batch& raw, std::span<const ColumnReading> readings, const OwnGaps& own_gaps,
                std::span<CellCounter> strays) {
  Batch batch = raw;
  batch.columns.clear();
  for (std::size_t j = 0; j < readings.size(); ++j) {
    const Column& cells = raw.columns[readings[j].position];
    const bool is_unread = readings[j].field.kind == Kind::other && !std::holds_alternative<Opaque>(cells);
    batch.columns.push_back(
        as_read(is_unread ? Opaque{raw.rows, "unread"} : convert(cells, readings[j].field, own_gaps, raw, strays[j]),
                readings[j]));
  }
  return batch;
}

Batch count_rows(TableStatistics& statistics, const Batch& raw, std::span<const ColumnReading> readings,
                 const OwnGaps& own_gaps) {
  std::vector<CellCounter> strays(readings.size());
  Batch typed = read_rows(raw, readings, own_gaps, strays);
  statistics.update(typed, Job(1));
  for (std::size_t j = 0; j < strays.size(); ++j) statistics.columns[j].strays.merge(strays[j]);
  return typed;
}

void refine_rows(Batch& rows, std::span<const Field> fields, const Job& job) {
  job.sized_for(rows.rows * fields.size()).for_each(rows.columns.size(), [&](std::size_t j) {
    Column& column = rows.columns[j];
    if (fields[j].kind == Kind::category && !fields[j].passed) column = to_levels(column);
    if (!fields[j].sentinels.empty()) column = blank_values(column, fields[j].sentinels);
  });
}

std::unique_ptr<Source> batches_of(const Table& table, std::size_t most_rows) {
  if (table.is_held()) return std::make_unique<MemorySource>(table.schema.names(), table.rows, most_rows);
  return std::make_unique<TypedSource>(table, most_rows);
}

}  // namespace tamis
