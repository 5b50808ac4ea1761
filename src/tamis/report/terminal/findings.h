// Parts of the terminal's summaries that several commands share.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/report/terminal/screen.h"
#include "tamis/table/schema.h"

namespace tamis {

// "36 numbers, 43 categories, 1 identifier".
std::string count_kinds(std::span<const Kind> kinds);

// How numbers and dates were spelt, where that was not the plain way: a line for each spelling, with its columns.
void add_spellings(Page& page, const std::vector<Field>& fields);

// One line for all the findings on a topic, with the columns that have most first.
void add_total(Page& page, const Findings& findings, Topic topic, std::string_view noun, std::string_view verb);
// A line for each of the first few on a topic.
void add_each(Page& page, const Findings& findings, Topic topic);
// A line for each code that stands for a gap, and for each word that fills most of a column.
void add_codes(Page& page, const Findings& findings);
void add_unknown(Page& page, const Findings& findings);

// What reading a table, or applying a recipe, had to say: a line for each fact, and for each sort of routine change.
void add_findings(Page& page, const Findings& findings);

// A section of their own.
void add_warnings(Page& page, const Findings& findings);

}  // namespace tamis
