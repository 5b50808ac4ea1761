#include "tamis/io/csv/line_notes.h"

#include <algorithm>

#include "tamis/base/words.h"

namespace tamis {

void LineList::add(std::size_t line) {
  ++count;
  if (first.size() == kMostListed && line > first.back()) return;
  first.insert(std::ranges::upper_bound(first, line), line);
  first.resize(std::min(first.size(), kMostListed));
}

void LineList::merge(const LineList& later) {
  for (const std::size_t line : later.first) add(line);
  count += later.count - later.first.size();
}

std::string LineList::describe(std::size_t most) const {
  std::string text = count == 1 ? "line " : "lines ";
  const std::size_t shown = std::min(most, first.size());
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("{}{}", i > 0 ? ", " : "", first[i]);
  return count > shown ? fmt::format("{} and {} more", text, grouped(count - shown)) : text;
}

bool LineNotes::is_empty() const {
  return skipped.empty() && gap_rows.count + empty_lines.count + comments.count + bad_rows.count == 0 &&
         !has_trailing_gap_rows;
}

void LineNotes::merge(const LineNotes& later) {
  skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
  for (const auto lines : {&LineNotes::gap_rows, &LineNotes::empty_lines, &LineNotes::comments, &LineNotes::bad_rows})
    (this->*lines).merge(later.*lines);
  has_trailing_gap_rows |= later.has_trailing_gap_rows;
}

void LineNotes::describe(GapRows rule, std::size_t width, Findings& findings) const {
  constexpr std::size_t kMostShown = 5;
  const auto note = [&](Topic topic, const LineList& lines, std::string_view noun, std::string_view fate,
                        std::size_t most) {
    if (lines.count > 0)
      findings.push_back(
          {topic, "", lines.count, fmt::format("{} {} ({})", counted(lines.count, noun), fate, lines.describe(most))});
  };
  const bool keeps_places = rule != GapRows::drop;
  note(Topic::layout, gap_rows, "row", keeps_places ? "of blank cells kept in place" : "of blank cells left out",
       kMostShown);
  note(Topic::layout, comments, "comment", "skipped", kMostShown);
  note(Topic::warning, bad_rows, "bad row", "skipped", LineList::kMostListed);
  if (keeps_places && width == 1)
    note(Topic::layout, empty_lines, "empty line", "left out, since a gap needs NA", kMostShown);
  if (keeps_places && has_trailing_gap_rows)
    findings.push_back({Topic::layout, "", 1, "the rows of blank cells at the end were left out"});
  const std::size_t shown = std::min(kMostShown, skipped.size());
  findings.insert(findings.end(), skipped.begin(), skipped.begin() + static_cast<std::ptrdiff_t>(shown));
  if (const std::size_t rest = skipped.size() - shown; rest > 0)
    findings.push_back({Topic::layout, "", rest, counted(rest, "more such line") + " skipped"});
}

}  // namespace tamis
