#pragma once

#include "tamis/io/columnar/columnar.h"

namespace tamis {

// The same rows, with one dictionary for all the batches of each categorical column, as an Arrow file needs. If there
// are such columns, finding their dictionaries takes a pass.
ColumnarFile with_fixed_dictionaries(ColumnarFile file);

}  // namespace tamis
