#pragma once

#include "tamis/base/findings.h"
#include "tamis/base/json.h"

namespace tamis {

// As report.json has it.
Json finding_json(const Finding& finding, Wording wording = as_flag);

}  // namespace tamis
