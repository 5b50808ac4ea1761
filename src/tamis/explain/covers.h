#pragma once

#include "tamis/models/forest.h"

namespace tamis {

// The same trees, with each node's cover counted on `rows`. Below a node that none of them reaches, the model's own
// covers stay.
Forest with_covers_of(Forest forest, const Matrix& rows, const Job& job);

}  // namespace tamis
