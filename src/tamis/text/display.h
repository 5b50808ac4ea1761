#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {

// A user's name or value made safe, and cut to `width`.
inline std::string fitted(std::string_view text, std::size_t width) { return shorten(printable(text), width); }

// The same for names that are shown together. Each loses its middle, unless two would then look alike.
std::vector<std::string> abbreviated(std::span<const std::string> names, std::size_t width);

template <class Items, class NameOf>
std::vector<std::string> abbreviated(const Items& items, std::size_t width, const NameOf& name_of_item) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(std::invoke(name_of_item, item));
  return abbreviated(names, width);
}

}  // namespace tamis
