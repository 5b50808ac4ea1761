// Parts of the terminal's summaries that several commands share.
#pragma once

#include <span>

#include "tamis/base/findings.h"
#include "tamis/report/terminal/screen.h"
#include "tamis/table/schema.h"

namespace tamis {

// "36 numbers, 43 categories, 1 identifier".
std::string count_kinds(std::span<const Kind> kinds);

// What reading a table, or applying a recipe, had to say: a line for each fact, and for each sort of routine change.
void add_findings(Page& page, const Findings& findings);

// A section of their own.
void add_warnings(Page& page, const Findings& findings);

}  // namespace tamis
