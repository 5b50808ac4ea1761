#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/column.h"

namespace tamis {

inline constexpr std::size_t kCrossFits = 5;
inline constexpr std::size_t kPeriods = 3 * kCrossFits;
inline constexpr std::int64_t kLinesInPart = std::int64_t{1} << 40U;

// Some rows of a table, or all of them. Its source, or the step that made it, knows the columns' names.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;

  std::size_t first_row = 0;  // The number of rows before these in their source, where it is known.
  // Where each row came from, for messages, if `first_row` does not tell: its line in a file, or its number in a frame.
  Integers lines;
  bool lines_are_rows = false;
  // The names of a table's files, if it has several. Each then starts kLinesInPart after the one before.
  std::shared_ptr<const std::vector<std::string>> parts;
  bool has_semicolons = false;  // Its file separates cells by them, as where the decimal mark is a comma.
  bool stores_numbers = false;  // Its texts may be numbers that a program stored, as in a workbook.
  double share_fetched = 0;     // Of its source, when `scan` fetched it.
  std::size_t number = 0;       // Among the batches of a MappedSource.

  // Only training rows have these. The target is a number or the index of a class. The key is a hash that assigns a
  // row to samples and folds, and that copies of a row share.
  Reals target;
  Buffer<std::uint64_t> keys;
  Reals weights;  // If the plan has any.
  // With a time, which of kPeriods each row lies in, or kPeriods for none. Otherwise a hash of its group, if there is
  // one. Rows of one block share a fold.
  Buffer<std::uint64_t> blocks;

  // That line or number, which rises from row to row and stays with a row when others are dropped.
  std::int64_t position(std::size_t row) const {
    return lines.empty() ? static_cast<std::int64_t>(first_row + row + 1) : lines[row];
  }
  // "line 42", or "row 41 of part-3.parquet".
  std::string place(std::size_t row) const { return place_at(position(row)); }
  std::string place_at(std::int64_t position) const;
};

Batch slice(const Batch& batch, std::size_t first, std::size_t count);
Batch take(const Batch& batch, std::span<const std::uint32_t> rows, const Job& job);

// The same, with no hold on the memory of the other rows' text.
Batch extract(const Batch& batch, std::span<const std::uint32_t> rows);

// Appends the rows of `whole` that `part` has, looking from `row` on, which it advances.
void find_rows(const Batch& whole, const Batch& part, std::uint32_t& row, std::vector<std::uint32_t>& rows);

// About the memory that its cells take.
std::size_t bytes_in(const Batch& batch);

// At least one batch, end to end. Each column of the parts is released as soon as it is copied.
Batch concatenate(std::vector<Batch> parts, const Job& job);

}  // namespace tamis
