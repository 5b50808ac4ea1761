#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/base/findings.h"

namespace tamis {

// Distinct names for the cells of a header. Those that it had to change are noted.
std::vector<std::string> distinct_names(std::span<const std::string> header, Findings& findings);

}  // namespace tamis
