// pandas saves a period, such as a month, as its number from 1970, with the frequency in the column's metadata.
#pragma once

#include "tamis/table/column.h"

namespace tamis {

// The times at which they start. With a frequency that it does not know, the column is opaque.
Column period_starts(const Integers& periods, std::string_view frequency);

}  // namespace tamis
