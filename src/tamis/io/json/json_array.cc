#include "tamis/io/json/json_array.h"

#include <algorithm>
#include <array>

#include "tamis/base/error.h"

namespace tamis {

std::string ArraySplitter::convert(std::string_view chunk) {
  if (chunk.empty() && !has_ended_) fail("its JSON array is never closed. The file may have been cut off");
  static constexpr auto kMatters = [] {
    std::array<bool, 256> matters{};
    for (const unsigned char c : std::string_view("\"\\[]{},\n\r")) matters[c] = true;
    return matters;
  }();
  const auto matters = [](unsigned char c) { return kMatters[c]; };
  std::string text(chunk);
  for (auto at = text.begin(); at != text.end(); ++at) {
    if (depth_ > 0 && !is_escaped_) at = std::find_if(at, text.end(), matters);
    if (at == text.end()) break;
    char& c = *at;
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

}  // namespace tamis
