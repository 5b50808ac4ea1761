// Dates in a format that the user gives.
#pragma once

#include <optional>
#include <string_view>

#include "tamis/infer/dates.h"

namespace tamis {

// A wrong call unless the format is strptime's, with Python's %f, and has a year or else only a time.
void check_date_format(std::string_view format);

// Names of months and days are English, whatever the locale.
std::optional<DateText> scan_by_format(std::string_view text, const DateRules& rules);

}  // namespace tamis
