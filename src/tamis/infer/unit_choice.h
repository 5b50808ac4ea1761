// Which unit a column of numbers is in, and which others are converted to it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tamis/infer/type_counts.h"

namespace tamis {

struct UnitChoice {
  std::string unit;                    // The commonest.
  std::vector<std::string> multiples;  // Others that differ from it by a power of ten.
  std::size_t cells = 0;               // Those that it reads.
  std::size_t flagged = 0;             // Those of them whose unit is in truth a flag.
  bool is_mixed = false;               // Cells in other units are too many to be strays.
};

UnitChoice choose_unit(const TypeCounts& type_counts);

// Sets the field's unit, and all that goes with it. Its decimal mark is known.
void set_unit(Field& field, const UnitChoice& choice, const TypeCounts& type_counts);

}  // namespace tamis
