// What an expression takes from other rows. stats/rolling.h and stats/timeline.h define the results.
#pragma once

#include <optional>
#include <variant>

#include "tamis/expr/expression.h"
#include "tamis/stats/rolling.h"
#include "tamis/stats/timeline.h"

namespace tamis {

struct WindowFunction {
  struct Past {
    Offset horizon;
    Offset offset;
    std::optional<Statistic> statistic;  // None for a lag.
  };
  // What a gap would be filled with.
  struct Neighbours {
    Neighbour method = Neighbour::previous;
    LongestGap longest;
  };

  KeyExprs keys;
  std::variant<Past, Neighbours> reads;
};

}  // namespace tamis
