#pragma once

#include <string>

#include "tamis/base/job.h"

namespace tamis {

// The stage, any pass, and about how long it will still take.
std::string describe(const Progress& progress);

}  // namespace tamis
