// Cells to the type of their field. A cell's value depends on nothing but itself and the field, so one row alone gives
// what it gives in a batch.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/spelling.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

// Cells of one column that were set apart, with a few examples.
struct CellCounter {
  static constexpr std::size_t kExamples = 3;

  std::size_t count = 0;
  std::vector<std::string> examples;

  void add(std::string_view text, std::size_t cells);
  void merge(const CellCounter& later);
  void serialise(Archive& archive) { archive(count, examples); }
};

// Gives integers or reals for a number, times for a date, and levels for the rest. Words among numbers or dates become
// gaps, and are counted in `strays`. A number or date in another form than the field's is an error, since a guess at it
// could be wrong; but in a column that had strays in training it is one more, and `forms` lets a `SpellingCheck` judge
// such cells together. `batch` says where the rows are.
Column convert(const Column& cells, const Field& field, const OwnGaps& table_gaps, const Batch& batch,
               CellCounter& strays, FormCounts* forms = nullptr);

Finding stray_finding(const Field& field, const CellCounter& strays);

// An infinite value, which no step can take.
[[noreturn]] void fail_for_infinity(const Field& field, std::string_view place, double value);

}  // namespace tamis
