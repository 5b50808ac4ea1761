// The memory that fitting a plan will take, as far as a table's census tells. It is known before the first step is
// fitted, so that a table that cannot fit is refused at once.
#pragma once

#include <string>

#include "tamis/fit/training_rows.h"

namespace tamis {

struct Footprint {
  // Something that does not shrink with the batches or the samples.
  struct Need {
    double bytes = 0;
    std::string what;
    Message remedy;
  };

  double prepared_columns = 0;
  double text_bytes = 0;  // The mean size of a row's free text.
  double lasting = 0;     // The bytes of the fitted steps, and of what is noted about each column.
  Need greatest;          // Beside those, at any one time.

  double bytes() const { return lasting + greatest.bytes; }
};

// About what counting the levels of one category takes.
double level_tally_bytes(const ColumnStatistics& statistics, std::size_t rows);

Footprint estimate_footprint(const Table& table, const Admission& admission, const Plan& plan);

}  // namespace tamis
