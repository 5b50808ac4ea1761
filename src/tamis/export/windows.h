// Lags, rolling statistics and neighbours, as SQL's window functions.
#pragma once

#include "tamis/export/builder.h"
#include "tamis/expr/window_function.h"

namespace tamis {

struct RowOrder {
  Symbol time;
  std::optional<Clock> clock;  // None if the time is a number.
  std::optional<Symbol> group;
};

Symbol from_other_rows(Symbol values, const RowOrder& order, const WindowFunction::Past& past);
// Rows of equal time have no order in SQL. Of their values, a gap takes the greatest.
Symbol from_other_rows(Symbol values, const RowOrder& order, const WindowFunction::Neighbours& neighbours);

}  // namespace tamis
