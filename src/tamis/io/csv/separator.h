#pragma once

#include <optional>
#include <string_view>

#include "tamis/io/read.h"

namespace tamis {

// The separator that a first line such as `sep=;` names, as Excel reads it.
std::optional<char> declared_separator(std::string_view head);

// The separator that gives the most lines the same number of cells. A text of one column gets one that it does not
// contain, if it must.
char guess_separator(std::string_view head, Quotes quotes);

}  // namespace tamis
