#pragma once

#include <cstdint>

#include "tamis/base/job.h"
#include "tamis/steps/step.h"

namespace tamis {

// A key for each row, by which it joins samples and folds.
//
// It is a hash of the row's features, identifiers aside, so that copies of a row stay together and cannot vouch for
// each other. But where the features have so few values that different rows are often equal by chance, equal rows are
// separate cases, and the key is a hash of the row's position.
Buffer<std::uint64_t> row_keys(const Batch& rows, const Layout& layout, const Job& job);

Buffer<std::uint64_t> keys_by_position(std::size_t rows);

}  // namespace tamis
