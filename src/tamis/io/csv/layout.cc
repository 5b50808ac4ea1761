#include "tamis/io/csv/layout.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/csv/formulas.h"
#include "tamis/io/csv/header.h"
#include "tamis/io/csv/separator.h"
#include "tamis/io/header_names.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kSampleRows = 300;

// The first rows of a text, as far as they are needed to tell its layout.
struct Head {
  std::vector<Record> rows;
  std::vector<Record> others;          // The places of blank and bad rows, and of comments among the rows.
  std::optional<Record> last_comment;  // Of those above all the rows. It may be the header.
};

char find_separator(std::string_view text, std::size_t start, const ReadOptions& options) {
  if (const std::optional<char> given = options.separator ? options.separator : declared_separator(text)) return *given;
  RecordReader lines(text, {'\x1f', Quotes::none}, 1, false);
  Record line;
  while (lines.next(line) && line.line < start) continue;
  return guess_separator(text.substr(line.offset), options.quotes);
}

Head read_head(RecordReader& reader, std::size_t start, bool is_whole, const ReadOptions& options, bool is_sheet) {
  Head head;
  for (Record row; head.rows.size() < kSampleRows && reader.next(row);) {
    if (row.line > options.last_row.value_or(row.line)) break;
    const bool is_comment = !is_sheet && row.looks_like_comment() && row.line != options.header_row;
    const bool is_skipped = !row.fault.empty() && (is_comment || row.line < start || options.skips_bad_rows);
    if (is_skipped) reader.resume_below(row);
    if (!is_skipped && row.fault.ends_with("never closed") && (is_whole || head.rows.empty()))
      fail("{}. Give {} if quotes are ordinary characters here, or {}", row.fault, hint("quotes", "none"),
           hint("bad_rows", "skip"));
    if (row.line < start) continue;
    if (is_comment && head.rows.empty()) {
      if (row.text.find_first_not_of("# ") != std::string_view::npos) head.last_comment = row;
      head.others.clear();
    } else if (is_comment || is_skipped || row.used() == 0) {
      head.others.push_back({.line = row.line, .offset = row.offset});
    } else {
      head.rows.push_back(row);
    }
  }
  return head;
}

// A comment right above the data, with a word for each column, has their names.
void find_commented_header(Head& head, const ColumnShapes& shapes, const ReadOptions& options) {
  if (!head.last_comment || options.no_header || !options.names.empty()) return;
  Record& comment = *head.last_comment;
  const std::size_t width = usual_width(body_of(head.rows));
  if (comment.cells.size() == width + 1 && comment.cells[0] == "#") comment.cells.erase(comment.cells.begin());
  if (comment.cells.size() == width && comment.cells[0] != "#" && !shapes.fit(head.rows[0]).is_like_names())
    head.rows.insert(head.rows.begin(), comment);
}

// R leaves the column of row names out of the header. They are distinct, and in quotes unless it was told otherwise.
bool has_row_names(const Record& header, std::span<const Record> data, CellSyntax syntax) {
  const std::size_t width = header.cells.size() + 1;
  std::set<std::string_view> names;
  const auto is_named = [&](const Record& row) {
    return row.cells.size() == width && names.insert(row.cells[0]).second &&
           (syntax.separator == ' ' || syntax.separator == '\t' || row.text.starts_with('"'));
  };
  return header.used() == header.cells.size() && std::ranges::all_of(data, is_named) &&
         std::ranges::any_of(data, [&](const Record& row) { return row.used() == width; });
}

// A group's name serves the columns up to the next. If the row names columns beyond the last name below it, as in a
// pivot table, then its first cell is only its title.
void add_group_names(const Record& groups, std::span<std::string> names) {
  const bool has_title = !names[0].empty() && names[groups.used() - 1].empty();
  std::string group;
  for (std::size_t j = has_title ? 1 : 0; j < names.size(); ++j) {
    std::string storage;
    const std::string_view own = tidy(groups.cells[j], storage);
    if (!own.empty()) group = own;
    if (!names[j].empty() && !group.empty()) names[j].insert(0, shorten(group, 200) + '_');
    if (names[j].empty()) names[j] = own;
  }
}

void name_columns(std::span<const Record> groups, const Record* header, std::span<const Record> data,
                  const ReadOptions& options, TextLayout& layout) {
  layout.usual_cells = data.empty() ? header->cells.size() : usual_width(data);
  std::vector<std::string> names(header != nullptr ? 0 : layout.usual_cells);
  layout.fewest_cells = header != nullptr ? header->used() : layout.usual_cells;
  if (const std::size_t width = std::max(layout.usual_cells, header != nullptr ? header->cells.size() : 0);
      width > kMostColumns)
    fail("it has {} columns, and the limit is {}", grouped(width), grouped(kMostColumns));
  if (header != nullptr) {
    if (has_row_names(*header, data, layout.syntax)) {
      names.emplace_back();
      ++layout.fewest_cells;
      layout.findings.push_back({Topic::layout, "", 1, "the first column has no name, as R writes the names of rows"});
    }
    for (const std::string_view cell : header->cells) {
      std::string storage;
      names.emplace_back(tidy(options.keeps_quoted_formulas ? without_apostrophe(cell) : without_guard(cell), storage));
      layout.header.emplace_back(cell);
    }
    for (const Record& row : std::views::reverse(groups))
      add_group_names(row, std::span(names).last(header->cells.size()));
  }
  if (!options.names.empty()) {
    const auto is_wider = [&](const Record& row) { return row.used() > options.names.size(); };
    if (options.names.size() > names.size() || 2 * std::ranges::count_if(data, is_wider) > std::ssize(data))
      fail("{} gives {}, but the table has {}", hint("names"), counted(options.names.size(), "name"),
           counted(names.size(), "column"));
    names = options.names;
    layout.fewest_cells = names.size();
  }
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (names[j].empty()) layout.unnamed.push_back(j);
  }
  layout.names = distinct_names(names, layout.findings);
}

}  // namespace

TextLayout find_layout(std::string_view text, bool is_whole, const ReadOptions& options, bool is_sheet) {
  const std::size_t given =
      std::max(options.header_row.value_or(0), options.no_header ? options.first_row.value_or(0) : 0);
  TextLayout layout{.syntax = {find_separator(text, given, options), is_sheet ? Quotes::doubled : options.quotes}};
  RecordReader reader(text, layout.syntax, 1, is_sheet);
  Head head =
      read_head(reader, std::max<std::size_t>(given, declared_separator(text) ? 2 : 0), is_whole, options, is_sheet);
  auto& [rows, others, last_comment] = head;
  if (rows.empty() && given > 0) fail("line {} is past the end", given);
  if (rows.empty()) throw NoRows("the table is empty");

  const ColumnShapes shapes(rows.size() > 1 || last_comment ? body_of(rows) : std::span<const Record>());
  find_commented_header(head, shapes, options);
  const auto [top, has_header] = find_top(rows, options, shapes);
  const std::size_t start = top - (has_header && !options.header_row ? count_group_rows(rows, top) : 0);
  if (const std::size_t above = rows[start].line - 1; start > 0 || (above > 0 && given == 0 && text.starts_with('#'))) {
    layout.findings.push_back(
        {Topic::layout, "", above, counted(above, "line") + " above the table skipped", hint("header_row", "N")});
  }
  if (start < top) {
    layout.findings.push_back({Topic::layout, "", top - start + 1,
                               fmt::format("the names on lines {} {} {} were joined", rows[start].line,
                                           start + 1 == top ? "and" : "to", rows[top].line),
                               hint("header_row", "N")});
  }
  const Record* header = has_header ? &rows[top] : nullptr;
  if (has_header && !header->fault.empty()) fail("{}", header->fault);
  if (has_header && !options.names.empty() && !options.header_row) {
    layout.findings.push_back(
        {Topic::layout, "", 1, fmt::format("the names on line {} were replaced", header->line), hint("no_header")});
  }
  std::span<const Record> data = std::span(rows).subspan(top + (has_header ? 1 : 0));
  while (!data.empty() && data[0].line < options.first_row.value_or(0)) data = data.subspan(1);
  if (has_header && !options.first_row) check_single_header(*header, data, shapes);
  // Rows of gaps and bad rows may open the table, but blank rows above a sheet or between titles are no part of it.
  const std::size_t first_line = std::max(options.first_row.value_or(0), has_header              ? header->line + 1
                                                                         : top == 0 && !is_sheet ? 1
                                                                                                 : rows[top].line);
  const auto other = std::ranges::lower_bound(others, first_line, {}, &Record::line);
  const bool opens_otherwise = other != others.end() && (data.empty() || other->line < data[0].line);
  if (data.empty() && (!has_header || !opens_otherwise || options.gap_rows != GapRows::keep_all))
    throw NoRows("the table has no rows");
  name_columns(std::span(rows).subspan(start, top - start), header, data, options, layout);
  layout.starts_with_values = shapes.holds_values(0);
  const Record& first = opens_otherwise ? *other : data[0];
  layout.data_offset = first.offset;
  layout.data_line = first.line;
  return layout;
}

}  // namespace tamis
