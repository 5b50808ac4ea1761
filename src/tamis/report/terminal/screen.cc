#include "tamis/report/terminal/screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {

std::vector<std::string> line_up(const TextRows& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], display_width(row[j]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (widths[j] == 0) continue;
      const std::string padding(widths[j] - display_width(row[j]), ' ');
      line += alignment[j] == 'r' ? padding + row[j] : row[j] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string bar(double share, std::size_t width) {
  constexpr std::array<std::string_view, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = std::max<std::size_t>(1, static_cast<std::size_t>(share * static_cast<double>(8 * width)));
  std::string drawn;
  for (std::size_t i = 0; i < eighths / 8; ++i) drawn += "█";
  return drawn.append(kEighths[eighths % 8]);
}

void Page::line(std::string_view text) {
  if (label_.size() >= kMargin) text_ += std::exchange(label_, {}) + '\n';
  text_ += fmt::format("{:<{}}{}\n", std::exchange(label_, {}), kMargin, text);
}

void Page::lines(std::span<const std::string> lines) {
  for (const std::string& text : lines) line("  " + text);
}

void Page::paragraph(const Message& text, std::size_t indent) {
  const std::string safe = printable(text.worded(wording_));
  std::string current(indent, ' ');
  for (std::size_t start = 0; start < safe.size();) {
    // A flag stays on one line with the words before and after it.
    std::size_t end = safe.compare(start, 7, "(undo: ") == 0 ? safe.find(')', start) : start;
    end = std::min(safe.size(), safe.find(' ', std::min(end, safe.size())));
    const std::string word = safe.substr(start, end - start);
    if (start > 0 && display_width(current) + 1 + display_width(word) > room())
      line(std::exchange(current, std::string(std::max<std::size_t>(2, indent) - 1, ' ')));
    current += start == 0 ? word : ' ' + word;
    start = end + 1;
  }
  if (!current.empty()) line(current);
}

void Page::names(std::string_view lead, std::span<const std::string> names, const Message& tail) {
  const std::vector<std::string> shown = abbreviated(names, 30);
  const auto sentence = [&](std::size_t count) {
    return fmt::format("{}{}{}", lead, listed(shown, count), tail.worded(wording_));
  };
  std::size_t count = 1;
  while (count < shown.size() && display_width(sentence(count + 1)) <= room()) ++count;
  paragraph(sentence(count));
}

}  // namespace tamis
