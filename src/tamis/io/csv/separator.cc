#include "tamis/io/csv/separator.h"

#include <algorithm>
#include <map>
#include <vector>

#include "tamis/infer/dates.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv/records.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kLines = 200;
constexpr char kNoSeparator = '\x1f';

struct Trial {
  double agreement = 0;  // The share of the lines that have the usual number of cells, if that is above one.
  bool first_agrees = false;
  bool has_numbers = false;
  bool only_numbers = false;
  bool first_lacks_one = false;  // As the header that R writes does.
};

Trial try_separator(std::string_view head, CellSyntax syntax) {
  RecordReader reader(head, syntax, 1, false);
  std::map<std::size_t, std::size_t> lines_with;
  std::size_t lines = 0;
  std::size_t first = 0;
  std::size_t numeric = 0;
  std::size_t wholly_numeric = 0;
  const auto is_number = [](std::string_view cell) { return scan_number(cell).has_value(); };
  for (Record record; lines < kLines && reader.next(record);) {
    if (record.filled() == 0 || record.looks_like_comment()) continue;
    if (lines++ == 0) first = record.cells.size();
    if (record.fault.empty() && record.cells.size() > 1) ++lines_with[record.cells.size()];
    if (syntax.separator != ' ') continue;
    numeric += std::ranges::any_of(record.cells, is_number) ? 1 : 0;
    wholly_numeric += std::ranges::all_of(record.cells, is_number) ? 1 : 0;
  }
  if (lines_with.empty()) return {};
  const auto [usual, count] = *std::ranges::max_element(lines_with, {}, [](const auto& entry) { return entry.second; });
  std::size_t split = 0;
  for (const auto& entry : lines_with) split += entry.second;
  // Ragged lines count for half, so that their fault is reported and not hidden in one column.
  return {static_cast<double>(count + split) / static_cast<double>(2 * lines), first == usual, 2 * numeric >= lines,
          wholly_numeric + 1 >= lines, first + 1 == usual};
}

// A name, and then lines such as 1,5 or 1 234 or 5 January 2024, each of which is one value.
bool is_column_of_values(std::string_view head) {
  RecordReader reader(head, {kNoSeparator}, 1, false);
  std::size_t lines = 0;
  std::size_t values = 0;
  for (Record record; lines < kLines && reader.next(record);) {
    if (record.filled() == 0 || record.looks_like_comment() || lines++ == 0) continue;
    const std::string_view line = trim(record.cells[0]);
    values += scan_number(line) || scan_date(line) ? 1 : 0;
  }
  return lines > 1 && 10 * values >= 9 * (lines - 1);
}

}  // namespace

std::optional<char> declared_separator(std::string_view head) {
  std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (line.size() != 5 || !std::ranges::equal(line.substr(0, 4), std::string_view("sep="), {}, to_lower))
    return std::nullopt;
  return line[4] == '"' || !is_ascii(line) ? std::nullopt : std::optional(line[4]);
}

char guess_separator(std::string_view head, Quotes quotes) {
  // In a tie the rarer character wins: cells often hold commas, and seldom tabs.
  char separator = ',';
  Trial best;
  for (const char candidate : {'\t', ';', '|', ','}) {
    if (head.find(candidate) == std::string_view::npos) continue;
    const Trial trial = try_separator(head, {candidate, quotes});
    if (trial.agreement > best.agreement) std::tie(separator, best) = std::pair(candidate, trial);
  }
  if (best.first_agrees && best.agreement >= 0.5) return separator;
  const Trial spaces = try_separator(head, {' ', quotes});
  const bool is_aligned = head.find("  ") != std::string_view::npos;
  const bool by_spaces =
      spaces.agreement >= 0.9 &&
      (spaces.first_agrees ? spaces.has_numbers || is_aligned
                           : spaces.has_numbers && (is_aligned || (spaces.first_lacks_one && head.starts_with('"'))));
  if (is_column_of_values(head) && !(by_spaces && spaces.only_numbers)) return kNoSeparator;
  if (best.agreement >= 0.5) return separator;
  if (by_spaces) return ' ';
  return best.first_agrees ? separator : ',';
}

}  // namespace tamis
