#pragma once

#include "tamis/evaluate/report_sample.h"
#include "tamis/fit/local_table.h"
#include "tamis/recipe/prepare.h"

namespace tamis {

// What `prepare` keeps besides its results. The plan and the findings have moved to those.
struct PreparedState {
  PreparedState(Source& source, std::size_t memory) : table(source, memory) {}

  FitState fit;
  LocalTable table;
  ReportSample report_sample;  // Of the labelled rows.
};

}  // namespace tamis
