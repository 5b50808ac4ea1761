#include "tamis/table/source.h"

#include <algorithm>

namespace tamis {

Source::Piece MemorySource::next() {
  if (fetched_ == table_.rows) return {};
  const std::size_t count = std::min(batch_rows_, table_.rows - fetched_);
  const std::size_t first = std::exchange(fetched_, fetched_ + count);
  return [this, first, count] { return slice(table_, first, count); };
}

double MemorySource::share_fetched() const {
  return table_.rows == 0 ? 1 : static_cast<double>(fetched_) / static_cast<double>(table_.rows);
}

void MappedSource::rewind() {
  source_->rewind();
  fetched_ = 0;
}

Source::Piece MappedSource::next() {
  Piece piece = source_->next();
  if (!piece) return {};
  return [this, piece = std::move(piece), number = fetched_++] {
    Batch batch = piece();
    batch.number = number;
    return change_(std::move(batch));
  };
}

void SlicedSource::rewind() {
  source_->rewind();
  batch_ = nullptr;
}

Source::Piece SlicedSource::next() {
  if (!batch_) {
    Piece piece = source_->next();
    if (!piece || cuts_ == false) return piece;
    batch_ = std::make_shared<const Batch>(piece());
    offset_ = 0;
    if (!cuts_ && batch_->rows > 0) cuts_ = batch_->rows > most_rows_;
    if (batch_->rows <= most_rows_) return [batch = std::exchange(batch_, nullptr)] { return *batch; };
  }
  const std::size_t left = batch_->rows - offset_;
  const std::size_t count = left / ((left + most_rows_ - 1) / most_rows_);
  return [batch = count == left ? std::exchange(batch_, nullptr) : batch_, count,
          first = std::exchange(offset_, offset_ + count)] { return slice(*batch, first, count); };
}

Batch gather(Source& source, const Job& job) {
  std::vector<Batch> parts;
  scan(source, job, [](Batch batch) { return batch; }, [&](Batch batch) { parts.push_back(std::move(batch)); });
  return parts.empty() ? Batch() : concatenate(std::move(parts), job);
}

Collected collect(Source& source, std::size_t rows, const std::vector<bool>& is_real, const Job& job) {
  Collected collected{.rows = rows};
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < is_real.size(); ++j) (is_real[j] ? collected.reals : others).push_back(j);
  collected.block = Reals(rows * collected.reals.size());
  std::vector<std::vector<Column>> parts(others.size());
  const auto copy_reals = [&](Batch batch) {
    for (std::size_t i = 0; i < collected.reals.size(); ++i) {
      const Column column = std::move(batch.columns[collected.reals[i]]);
      std::ranges::copy(std::get<Reals>(column), collected.block.writable() + i * rows + batch.first_row);
    }
    return batch;
  };
  scan(source, job, copy_reals, [&](Batch batch) {
    for (std::size_t i = 0; i < others.size(); ++i) parts[i].push_back(std::move(batch.columns[others[i]]));
  });
  for (std::size_t i = 0; i < others.size(); ++i) collected.others.emplace_back(others[i], concatenate(parts[i]));
  return collected;
}

}  // namespace tamis
