#pragma once

#include <string>
#include <string_view>

namespace tamis {

// One page that draws the JSON of a report, a profile or a comparison. It holds its scripts, and fetches nothing.
std::string page_html(std::string_view json);

}  // namespace tamis
