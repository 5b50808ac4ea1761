#pragma once

#include <string>
#include <string_view>

#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {

// A user's name or value made safe, and cut to `width`.
inline std::string fitted(std::string_view text, std::size_t width) { return shorten(printable(text), width); }

}  // namespace tamis
