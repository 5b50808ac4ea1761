// A profile for the terminal.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tamis/base/words.h"
#include "tamis/report/terminal/findings.h"
#include "tamis/report/terminal/profile_summary.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// Whiskers, the box with its median, and outliers, from the least value to the greatest: ├──▒▒█▒▒───┤ · ·
std::string draw(const BoxPlot& box, std::size_t width) {
  const double range = box.five[4] / 2 - box.five[0] / 2;
  const auto place = [&](double value) {
    return range == 0
               ? 0
               : std::min(width - 1,
                          static_cast<std::size_t>((value / 2 - box.five[0] / 2) / range * static_cast<double>(width)));
  };
  std::vector<std::string_view> cells(width, " ");
  for (const auto& mark : box.marks) cells[place(mark.second)] = "·";
  for (std::size_t i = place(box.low_whisker); i <= place(box.high_whisker); ++i) cells[i] = "─";
  cells[place(box.low_whisker)] = "├";
  cells[place(box.high_whisker)] = "┤";
  for (std::size_t i = place(box.five[1]); i <= place(box.five[3]); ++i) cells[i] = "▒";
  cells[place(box.five[2])] = "█";
  std::string drawn;
  for (const std::string_view cell : cells) drawn += cell;
  return drawn.erase(drawn.find_last_not_of(' ') + 1);
}

std::string values_of(const ColumnProfile& column, std::size_t rows) {
  if (!column.range.empty()) return column.range[0] + " to " + column.range[1];
  std::vector<std::string> parts;
  for (const std::string& example : column.examples) parts.push_back(fitted(example, 24));
  for (const auto& [level, count] : column.common)
    parts.push_back(
        fmt::format("{} {:.0f}%", fitted(level, 24), 100.0 * static_cast<double>(count) / static_cast<double>(rows)));
  return listed(parts, parts.size());
}

// Lines up `rows`, and ends each line with what `ending` makes of the width that is left.
template <class Ending>
std::string table_of(const TextRows& rows, std::string_view alignment, std::size_t width, const Ending& ending) {
  if (rows.size() == 1) return "";
  const std::vector<std::string> lines = line_up(rows, alignment);
  const std::size_t used = display_width(lines[0]) + 2;
  std::string text = "\n";
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string line =
        lines[i] + std::string(used - display_width(lines[i]), ' ') + ending(i, std::max(width, used + 16) - used);
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

std::string profile_summary(const Profile& profile, std::size_t width, Wording wording) {
  std::vector<Field> fields;
  std::vector<Kind> kinds;
  Findings findings = profile.findings;
  TextRows numbers = {{"Number", "Gaps", "Distinct", "Min", "Q1", "Median", "Q3", "Max", "Outliers"}};
  TextRows others = {{"Column", "Kind", "Gaps", "Distinct"}};
  std::vector<BoxPlot> boxes;
  const std::vector<std::string> names =
      abbreviated(profile.columns, 24, [](const ColumnProfile& own) { return own.field.name; });
  std::vector<std::string> values = {"Values"};
  for (const ColumnProfile& column : profile.columns) {
    fields.push_back(column.field);
    kinds.push_back(column.field.kind);
    if (column.infinite > 0)
      findings.push_back(
          {Topic::warning, column.field.name, column.infinite, counted(column.infinite, "infinite value")});
    const std::string& name = names[fields.size() - 1];
    if (column.box) {
      std::vector<std::string>& row = numbers.emplace_back(
          std::vector{name, grouped(column.gaps), (column.is_distinct_exact ? "" : "≈") + grouped(column.distinct)});
      for (const double value : column.box->five) row.push_back(rounded(value));
      row.push_back(grouped(column.box->outliers()));
      boxes.push_back(*column.box);
    } else {
      others.push_back({name, column.gaps == profile.rows ? "empty" : std::string(name_of(column.field.kind)),
                        grouped(column.gaps), (column.is_distinct_exact ? "" : "≈") + grouped(column.distinct)});
      values.push_back(values_of(column, profile.rows));
    }
  }
  Page page(width, wording);
  page.section("Read");
  page.paragraph(fmt::format("{} ({}): {}, {} ({})", profile.input, profile.format, counted(profile.rows, "row"),
                             counted(kinds.size(), "column"), count_kinds(kinds)));
  add_spellings(page, fields);
  add_findings(page, findings);
  add_warnings(page, findings);
  const auto box = [&](std::size_t i, std::size_t room) {
    return i == 0 ? "Box plot" : draw(boxes[i - 1], std::min<std::size_t>(room, 40));
  };
  return page.text() + table_of(numbers, "lrrrrrrrr", width, box) +
         table_of(others, "llrr", width, [&](std::size_t i, std::size_t room) { return shorten(values[i], room); });
}

}  // namespace tamis
