// A source, typed. It is held in memory if it fits, and is otherwise read again for each pass. Files and frames take
// the same way.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/base/memory.h"
#include "tamis/infer/table_statistics.h"
#include "tamis/infer/type_inferrer.h"
#include "tamis/table/spill.h"

namespace tamis {

// How a source's column becomes a table's.
struct ColumnReading {
  std::size_t position = 0;
  Field field;  // As it was first typed.
  bool has_reals = false;
  std::size_t spilled = 0;  // Its position in a spill.

  void serialise(Archive& archive) { archive(position, field, has_reals); }
};

struct Table {
  Schema schema;  // The source's columns, and then any indicators of their marks.
  // Integers or reals for a number, times for a date, and levels for text of any kind. No columns unless it is held.
  Batch rows;
  Findings findings;
  std::vector<bool> kind_given;  // By the user or by the source's own type.
  std::vector<ColumnStatistics> statistics;
  std::vector<ColumnReading> readings;
  Source* source = nullptr;
  std::shared_ptr<Spill> spill;         // Its batches as they were first typed, if they are kept.
  std::vector<std::size_t> batch_rows;  // Of each of the source's batches.

  bool is_held() const { return !rows.columns.empty(); }
  // The mean size of a row, with its texts written out.
  double row_bytes() const;
  // A sample of a column of numbers, if one was requested.
  Reals pilot(std::size_t j) const;
  bool is_unread(std::size_t j) const { return kind_given[j] && schema.fields[j].kind == Kind::other; }
};

// Tells numbers, dates and categories apart. A table without rows is an error. If it does not fit `memory`, the source
// must outlive it.
Table read_table(Source& source, const TypingOptions& options, const Job& job, const StatisticsRequest& request = {},
                 std::size_t memory = kAnyMemory);

// Its two halves, for rows that are elsewhere: a table without its statistics, and then with them.
Table start_table(std::span<const TypeInferrer::Decision> decisions, const TypingOptions& options);
void finish_table(Table& table, TableStatistics statistics, std::span<const std::size_t> unnamed = {});

// A batch of the source as its columns were first typed. `strays` gets a count for each.
Batch read_rows(const Batch& raw, std::span<const ColumnReading> readings, const OwnGaps& own_gaps,
                std::span<CellCounter> strays);

// Adds them to the statistics, and returns them.
Batch count_rows(TableStatistics& statistics, const Batch& raw, std::span<const ColumnReading> readings,
                 const OwnGaps& own_gaps);

// Brings such rows in line with fields whose kinds and sentinels have since been found.
void refine_rows(Batch& rows, std::span<const Field> fields, const Job& job);

// The typed rows as the table now is, in batches of at most `most_rows` that know their first row.
std::unique_ptr<Source> batches_of(const Table& table, std::size_t most_rows = MemorySource::kBatchRows);

void remove_unread(Table& table);

// Finds the identifiers and the free text among a table's columns, from their sketches. `features` are never
// identifiers. If `groups_recur` in new rows, a repeated id is a category, however few rows each has.
void refine_kinds(Table& table, std::span<const std::size_t> features, const Job& job, bool groups_recur = false);
// The place, `among` some columns, of the identifier that most rows share with others, such as a patient's.
std::optional<std::size_t> find_entities(const Table& table, std::span<const std::size_t> among);
// Takes whole numbers that name groups for categories, if they are so long that a real would confuse them.
void refine_groups(Table& table, std::span<const std::size_t> groups, const Job& job);

}  // namespace tamis
