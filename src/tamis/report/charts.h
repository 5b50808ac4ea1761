#pragma once

#include "tamis/base/json.h"
#include "tamis/report/report.h"

namespace tamis {

// The data behind the page's charts, for a table that was prepared with `Extras::score_and_sample`. docs/report.md
// lists the keys.
Json report_charts(const Prepared& prepared, const Report& report, const Job& job);

}  // namespace tamis
