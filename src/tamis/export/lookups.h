// The matching of cells with levels, as tables of exact keys.
#pragma once

#include "tamis/export/builder.h"
#include "tamis/infer/level_index.h"

namespace tamis {

// `values` has a constant for a cell without a level, and then one for each level. `cells` are text, or numbers that
// are named by their value.
Symbol look_up(Symbol cells, const LevelIndex& index, std::span<const Symbol> values);

}  // namespace tamis
