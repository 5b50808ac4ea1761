// Cells to the type of their field. A cell's value depends on nothing but itself and the field, so one row alone gives
// what it gives in a batch.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/infer/gaps.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

// Cells of one column that were set apart, with a few examples.
struct Oddities {
  static constexpr std::size_t kExamples = 3;

  std::size_t count = 0;
  std::vector<std::string> examples;

  void add(std::string_view text, std::size_t cells);
  void merge(const Oddities& later);
};

// Gives integers or reals for a number, times for a date, and levels for the rest. Words among numbers or dates become
// gaps, and are counted in `strays`. A number or date in another form than the field's is an error, since a guess at it
// could be wrong. `batch` says where the rows are.
Column convert(const Column& cells, const Field& field, const OwnGaps& own_gaps, const Batch& batch, Oddities& strays);

Finding stray_finding(const Field& field, const Oddities& strays);

// Whole numbers as dates, if all are like 20240105 or all like 20240105093000.
std::optional<Times> as_compact_dates(const Integers& numbers);

}  // namespace tamis
