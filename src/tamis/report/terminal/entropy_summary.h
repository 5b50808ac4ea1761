#pragma once

#include <string>

#include "tamis/evaluate/entropies.h"

namespace tamis {

std::string entropy_summary(const EntropyReport& report, std::size_t width);

}  // namespace tamis
