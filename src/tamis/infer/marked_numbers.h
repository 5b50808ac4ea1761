// Cells that hold a number and something more: a bound, a flag, a remark or a second number.
#pragma once

#include <optional>
#include <string_view>

#include "tamis/infer/numbers.h"
#include "tamis/table/schema.h"

namespace tamis {

struct MarkedNumber {
  NumberText number;
  Mark mark = Mark::none;
};

// A plain number; a bound such as <0.01, 90+ or 10年以上; or one with a note, such as 44.6#, 12.5 p or 131.77(已退款).
// With `takes_ranges`, also the middle of a range such as 8k-12k. `text` is trimmed, and the value is multiplied by ten
// to the power of `shift`.
std::optional<MarkedNumber> scan_marked_number(std::string_view text, bool takes_ranges = false, int shift = 0);

// Statistics offices flag a value by letters after a space, as p for provisional. A unit may look the same.
bool may_be_flag(const NumberText& number);

}  // namespace tamis
