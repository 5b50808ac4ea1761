// Sentinels: numbers that stand for a gap, such as −999.
#pragma once

#include "tamis/infer/table.h"

namespace tamis {

// Looks at each column's least and greatest value, which the statistics must have. One that is repeated, and lies far
// from the rest, is a gap if it is a usual code or plays the same part in several columns. Zero never is. Codes are
// blanked and put in their fields; other such values are only noted.
void blank_sentinels(Table& table, const Job& job);

}  // namespace tamis
