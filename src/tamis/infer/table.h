// A source, read into memory and typed. Files and frames take the same way.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/infer/evidence.h"
#include "tamis/table/source.h"

namespace tamis {

struct Table {
  Schema schema;
  Batch rows;  // Integers or reals for a number, times for a date, and levels for text of any kind.
  Findings findings;
  std::vector<bool> kind_given;  // By the user or by the source's own type.

  bool is_unread(std::size_t j) const { return kind_given[j] && schema.fields[j].kind == Kind::other; }
};

// Tells numbers, dates and categories apart. A table without rows is an error.
Table read_table(Source& source, const TypingOptions& options, const Job& job);

void remove_unread(Table& table);

// Finds the identifiers and the free text among a table's columns. `features` are never identifiers.
void refine_kinds(Table& table, std::span<const std::size_t> features, const Job& job);

}  // namespace tamis
