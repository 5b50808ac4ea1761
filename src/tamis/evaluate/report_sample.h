// What one pass keeps of a typed table of any length, for drawing it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tamis/models/validation/sample.h"
#include "tamis/table/source.h"

namespace tamis {

struct Extreme {
  double value = 0;
  std::int64_t position = 0;  // See `Batch::position`.
};

struct ColumnSummary {
  // Of numbers: the few finite values at each end, from the outermost. Of equal ones, the first.
  std::vector<Extreme> least;
  std::vector<Extreme> greatest;
  std::vector<std::size_t> gaps;  // In each stretch of rows.
};

struct ReportSample {
  std::size_t rows = 0;
  std::vector<std::size_t> stretches;  // The first row of each, and then the end.
  std::vector<ColumnSummary> columns;
  Batch sample;  // Each row has the same chance to be in it. It is the whole of a small table.
  Batch training_sample;
};

// The source has `rows` rows, and its batches know their `first_row`. With a sampler, they have keys. The sample has
// about `most_rows` at most.
ReportSample sample_for_report(Source& source, std::size_t rows, std::size_t most_rows, std::uint64_t seed,
                               const Job& job, const std::optional<Sampler>& sampler = {});

}  // namespace tamis
