#include "tamis/io/json_array.h"

#include <algorithm>
#include <array>

#include "tamis/base/error.h"

namespace tamis {

std::string ArraySplitter::convert(std::string_view chunk) {
  if (chunk.empty() && !has_ended_) fail("its JSON array is never closed. The file may have been cut off");
  std::string text(chunk);
  for (char& c : text) {
    const bool is_space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (in_string_) {
      in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
    } else if (has_ended_ && !is_space) {
      fail("more follows its JSON array. A table is one array of objects, or an object on each line");
    } else if (c == '[' || c == '{') {
      if (depth_++ == 0) c = ' ';
    } else if ((c == ']' || c == '}') && depth_ > 0) {
      has_ended_ = --depth_ == 0;
      if (has_ended_) c = ' ';
    } else if (is_space || depth_ == 0) {
      c = ' ';
    } else {
      in_string_ = c == '"';
      if (c == ',' && depth_ == 1) c = '\n';
    }
  }
  return text;
}

std::string without_bare_nan(std::string_view line) {
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr auto kSpellings =
      std::to_array<Spelling>({{"NaN", "null"}, {"Infinity", "\"inf\""}, {"-Infinity", "\"-inf\""}});
  std::string text;
  for (bool in_string = false; !line.empty();) {
    const auto* bare = in_string ? kSpellings.end() : std::ranges::find_if(kSpellings, [&](const Spelling& spelling) {
      return line.starts_with(spelling.first);
    });
    const std::string_view next = bare != kSpellings.end() ? bare->first : line.substr(0, line[0] == '\\' ? 2 : 1);
    text += bare != kSpellings.end() ? bare->second : next;
    in_string = in_string != (next == "\"");
    line.remove_prefix(next.size());
  }
  return text;
}

}  // namespace tamis
