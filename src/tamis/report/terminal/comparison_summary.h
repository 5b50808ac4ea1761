// A comparison for the terminal.
#pragma once

#include "tamis/evaluate/comparison.h"

namespace tamis {

std::string comparison_summary(const TableComparison& comparison, std::size_t width, Wording wording = as_flag);

}  // namespace tamis
