// A number that had a mark keeps its value, and a column of 0 and 1 beside it tells which cells had one.
#pragma once

#include <vector>

#include "tamis/base/findings.h"
#include "tamis/infer/cells_seen.h"
#include "tamis/table/schema.h"

namespace tamis {

// A field for each of its marks, which reads the same cells.
std::vector<Field> indicator_fields(const Field& field);

Finding describe_marks(const Field& field, const CellsSeen& marked);

}  // namespace tamis
