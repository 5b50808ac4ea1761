// Sentinels: numbers that stand for a gap, such as −999.
#pragma once

#include "tamis/infer/table.h"

namespace tamis {

// Looks at each column's least and greatest value, which the statistics must have. One that is repeated, and lies far
// from the rest, is a gap if it is a usual code, or negative where no other value is; in the `target`, that must hold
// in another column too. Codes are blanked and put in their fields. Other such values are only noted, unless they are
// in the `marked` columns, whose far values a step will mark.
void blank_sentinels(Table& table, const Job& job, std::span<const std::size_t> marked = {},
                     std::optional<std::size_t> target = {});

}  // namespace tamis
