#include "tamis/text/display.h"

#include <map>

namespace tamis {
namespace {

std::string without_middle(const std::string& text, std::size_t width) {
  if (display_width(text) <= width) return text;
  std::size_t start = text.size();
  for (std::size_t offset = start; offset-- > 0;) {
    if ((static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80U) continue;
    if (display_width(std::string_view(text).substr(offset)) > width / 3) break;
    start = offset;
  }
  return shorten(text, width - display_width(std::string_view(text).substr(start))) + text.substr(start);
}

}  // namespace

std::vector<std::string> abbreviated(std::span<const std::string> names, std::size_t width) {
  std::vector<std::string> shown;
  std::map<std::string, std::size_t> uses;
  for (const std::string& name : names) ++uses[shown.emplace_back(without_middle(printable(name), width))];
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (uses[shown[i]] > 1) shown[i] = without_middle(printable(names[i]), 3 * width);
  }
  return shown;
}

}  // namespace tamis
