// The fast ways through a block of text in which every line is one full record.
#pragma once

#include <optional>

#include "tamis/io/csv/blocks.h"

namespace tamis {

// The block's `width` columns of text, with their lines; or nothing if it has anything irregular, for which
// `RecordReader` is needed. The block ends in a line end.
std::optional<Batch> split_regular(const Block& block, CellSyntax syntax, std::size_t width);

}  // namespace tamis
