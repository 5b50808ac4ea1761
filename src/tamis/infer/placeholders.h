// Dates that stand for "none" or "never", such as 9999-12-31.
#pragma once

#include "tamis/infer/table_statistics.h"

namespace tamis {

// Puts those of a column's first and last days that are placeholders among its field's sentinels, and notes them. An
// open end, such as 9999-12-31, stays if it is in `staying` cells or more.
void find_placeholders(Field& field, ColumnStatistics& statistics, Findings& findings, std::size_t staying);

}  // namespace tamis
