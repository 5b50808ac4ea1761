// SAS, SPSS and Stata store a date as a number, whose display format says what it counts.
#pragma once

#include <optional>
#include <string_view>

#include "tamis/io/read.h"

namespace tamis {

// Nothing if `display` is no format of dates. A length of time stays a number.
std::optional<Times> statistical_dates(const Reals& values, std::string_view display, Format format);

}  // namespace tamis
