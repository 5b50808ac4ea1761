#include "tamis/io/csv/header.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "tamis/base/error.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

template <class Measure>
std::size_t most_common(std::span<const Record> rows, const Measure& measure) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (const Record& row : rows) ++counts[std::invoke(measure, row)];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

// Whether the first row that is as long as the table's is one of names: words above numbers or dates.
bool names_follow(std::span<const Record> rows, std::size_t used, const ColumnShapes& shapes) {
  const auto full = std::ranges::find_if(rows, [&](const Record& row) { return row.used() >= used; });
  return full != rows.end() && shapes.fit(*full).is_like_names();
}

// Titles and notes fill few cells, or come before a header that has more.
std::size_t skip_preamble(std::span<const Record> rows, const ColumnShapes& shapes) {
  const std::size_t width = usual_width(body_of(rows));
  const std::size_t used = most_common(body_of(rows), &Record::used);
  std::size_t header = 0;
  for (; header + 1 < rows.size(); ++header) {
    const Record& row = rows[header];
    const std::size_t filled = row.filled();
    const bool is_sparse =
        row.cells[0].starts_with('#') ? row.cells.size() != width || filled < used : 2 * filled <= used;
    if (row.used() < used && names_follow(rows.subspan(header), used, shapes)) continue;
    if (!is_sparse && row.used() >= used && row.used() <= width && shapes.fit(row).is_like_names()) break;
    if (!is_sparse && (row.cells.size() == width || row.used() == used)) break;
    // It is the header after all if data follows it.
    const Record& next = rows[header + 1];
    const ColumnShapes::Fit fit = shapes.fit(next);
    const bool is_title = filled == 1 && (used > 2 || (used == 2 && fit.values == 0)) && !trim(row.cells[0]).empty();
    const bool may_be_header = row.cells.size() == width || row.used() + 1 >= used;
    if (!is_title && may_be_header && next.used() >= row.used() && fit.words == 0 &&
        (fit.values > 0 || row.cells.size() == width))
      break;
  }
  return header;
}

// Notes may look like a header themselves. Then a full row of names stands below the last of them, right above the
// data.
std::size_t pass_false_header(std::span<const Record> rows, std::size_t header, const ColumnShapes& shapes) {
  const auto has_values = [&](const Record& row) { return shapes.fit(row).values > 0; };
  const auto data = static_cast<std::size_t>(std::ranges::find_if(rows.subspan(header), has_values) - rows.begin());
  if (data < header + 3 || data == rows.size()) return header;
  const Record& names = rows[data - 1];
  const bool is_better = shapes.fit(names).words > 0 && shapes.fit(names).words >= shapes.fit(rows[data]).values &&
                         names.filled() >= rows[header].filled() && 2 * rows[data - 2].filled() <= names.filled();
  return is_better ? data - 1 : header;
}

std::size_t count_names(const Record& row) {
  std::set<std::string_view> names;
  for (const std::string_view cell : row.cells) {
    if (!trim(cell).empty()) names.insert(trim(cell));
  }
  return names.size();
}

// The row above fills some cells across the table, and without it the header has blank or repeated names.
bool names_groups(const Record& above, const Record& header) {
  return above.line + 1 == header.line && above.cells.size() == header.cells.size() && above.filled() > 1 &&
         2 * above.used() > header.used() && count_names(header) < std::max(header.used(), above.used()) &&
         2 * std::ranges::count_if(above.cells, has_colon) < static_cast<std::ptrdiff_t>(above.filled());
}

// Whether the row below the header has a word under each of its blank names, and no value: the header then names
// groups.
bool has_names_below(std::span<const Record> rows, std::size_t header, const ColumnShapes& shapes) {
  if (header + 2 >= rows.size() || !names_groups(rows[header], rows[header + 1])) return false;
  const Record& upper = rows[header];
  const Record& lower = rows[header + 1];
  std::size_t blanks = 0;
  for (std::size_t j = 1; j < lower.used(); ++j) {
    if (!trim(upper.cells[j]).empty()) continue;
    if (trim(lower.cells[j]).empty()) return false;
    ++blanks;
  }
  // A first row of data may have words such as n/a or <1 in place of its numbers.
  for (std::size_t j = 0; j < lower.used(); ++j) {
    const std::string_view cell = trim(lower.cells[j]);
    if (shapes.holds_values(j) && !cell.empty() && (is_gap_word(cell) || scan_marked_number(cell))) return false;
  }
  const ColumnShapes::Fit fit = shapes.fit(lower);
  const bool spans_rows = trim(lower.cells[0]).empty() || trim(upper.cells[0]).empty();
  const bool names_only_labels = fit.words == 0 && lower.used() < upper.used();  // As in a pivot table.
  return (fit.words > 1 || names_only_labels ? blanks > 0 : blanks > 1 && spans_rows) && fit.values == 0 &&
         shapes.fit(rows[header + 2]).values > 0;
}

// Names that are numbers: rising years, or 0, 1, 2 as pandas writes them.
bool names_by_numbers(const Record& row, std::span<const Record> below, const ColumnShapes& shapes) {
  const auto whole = [](std::string_view cell) {
    const auto number = scan_number(trim(cell));
    return number && number->point ? number->point->whole.value_or(-1) : -1;
  };
  std::vector<std::int64_t> values;
  bool years_below = true;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    if (!shapes.is_value(j, row.cells[j])) continue;
    values.push_back(whole(row.cells[j]));
    for (const Record& other : below.first(std::min<std::size_t>(below.size(), 3))) {
      years_below &= j < other.cells.size() && may_be_year(whole(other.cells[j]));
    }
  }
  const bool are_ordered = std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
  if (std::ranges::all_of(values, may_be_year) && are_ordered && !years_below) return true;
  const auto breaks_run = [](std::int64_t a, std::int64_t b) { return b != a + 1; };
  return values.size() >= (values[0] == 0 ? 3U : 5U) && values[0] >= 0 && values[0] <= 1 &&
         std::ranges::adjacent_find(values, breaks_run) == values.end();
}

bool looks_like_data(const Record& row, std::span<const Record> below, const ColumnShapes& shapes) {
  const ColumnShapes::Fit fit = shapes.fit(row);
  if (fit.values > fit.words) return !names_by_numbers(row, below, shapes);
  if (fit.words > 0) return false;
  // In a table of words, names do not come again as values.
  std::size_t repeated = 0;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    const auto repeats = [&](const Record& other) {
      return j < other.cells.size() && other.cells[j] == row.cells[j] &&
             (row.cells.size() == 1 || other.cells != row.cells);
    };
    repeated += !row.cells[j].empty() && std::ranges::any_of(below, repeats) ? 1 : 0;
  }
  return 2 * repeated >= row.cells.size();
}

bool looks_like_more_header(const Record& row, const ColumnShapes& shapes) {
  const ColumnShapes::Fit fit = shapes.fit(row);
  const auto is_bracketed = [](std::string_view cell) {
    return cell.starts_with('(') || cell.starts_with('[') || cell.starts_with("（");
  };
  // Dashes and strokes can mean "no unit", or underline the names.
  const auto is_dash = [](std::string_view cell) {
    constexpr auto kDashes = std::to_array<std::string_view>({"-", "–", "—", "－", "/"});
    return std::ranges::any_of(kDashes, [&](std::string_view dash) { return trim(cell).starts_with(dash); });
  };
  const auto has_digit = [](std::string_view cell) { return std::ranges::any_of(cell, is_digit); };
  if (fit.values + fit.words + fit.others == 0)
    return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_dash) &&
           std::ranges::none_of(row.cells, has_digit);
  return fit.values == 0 && fit.words > 0 &&
         (fit.words > 1 || (fit.others == 0 && row.cells.size() > 1) || std::ranges::any_of(row.cells, is_bracketed));
}

// Lines of one cell, and right below them words that the separator may have split by chance, as in `Smith, John`.
bool may_be_one_column(std::span<const Record> rows, std::size_t header, const ColumnShapes& shapes) {
  const auto above = rows.first(header);
  const auto below = rows.subspan(header);
  if (header == 0 || rows[header].line != rows[0].line + header ||
      std::ranges::any_of(above, [](const Record& row) { return row.cells.size() > 1 || row.text.starts_with('#'); }) ||
      std::ranges::any_of(below, [&](const Record& row) { return shapes.fit(row).values > 0; }))
    return false;
  const auto is_prose = [](const Record& row) { return row.text.find(", ") != std::string_view::npos; };
  const auto is_ragged = [&](const Record& row) { return row.cells.size() != below[0].cells.size(); };
  return usual_width(below) <= 3 || std::ranges::all_of(below, is_prose) || std::ranges::any_of(below, is_ragged);
}

std::size_t find_given_row(std::span<const Record> rows, std::size_t line, bool must_be_filled) {
  const auto found = std::ranges::lower_bound(rows, line, {}, &Record::line);
  if (found == rows.end() || (must_be_filled && found->line != line)) fail("line {} is empty, or past the end", line);
  return static_cast<std::size_t>(found - rows.begin());
}

std::size_t find_first_row(std::span<const Record> rows, const ReadOptions& options) {
  if (options.first_row) return find_given_row(rows, *options.first_row, false);
  const std::size_t width = usual_width(body_of(rows));
  const auto is_note = [&](const Record& row) {
    return row.cells.size() != width && (row.filled() == 1 || row.cells[0].starts_with('#'));
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(rows, is_note) - rows.begin());
}

}  // namespace

std::size_t usual_width(std::span<const Record> rows) {
  return most_common(rows, [](const Record& row) { return row.cells.size(); });
}

TableTop find_top(std::span<const Record> rows, const ReadOptions& options, const ColumnShapes& shapes) {
  if (options.header_row) return {find_given_row(rows, *options.header_row, true), true};
  if (options.no_header) return {find_first_row(rows, options), false};
  std::size_t header = pass_false_header(rows, skip_preamble(rows, shapes), shapes);
  header += !options.first_row && has_names_below(rows, header, shapes) ? 1 : 0;
  const Record& row = rows[header];
  if (!options.names.empty()) {
    const bool is_header = shapes.fit(row).is_like_names() || std::ranges::equal(row.cells, options.names, {}, trim);
    return {is_header ? header : find_first_row(rows, options), is_header};
  }
  if (may_be_one_column(rows, header, shapes)) {
    fail(
        "line {} could be a title, or the name of one column whose cells hold the separator. Give {} for a title, or "
        "{} for one column",
        rows[0].line, hint("header_row", row.line),
        hint("separator", row.text.find('\t') == std::string_view::npos ? "tab" : "bar"));
  }
  if (header + 1 < rows.size() && looks_like_data(row, rows.subspan(header + 1), shapes)) {
    fail("line {} looks like data, not like names of columns. Give {} or {}, or {} if line N has the names", row.line,
         hint("no_header"), hint("names"), hint("header_row", "N"));
  }
  return {header, true};
}

std::size_t count_group_rows(std::span<const Record> rows, std::size_t header) {
  std::size_t top = header;
  // Groups leave cells blank themselves, so only their repeats call for a further row.
  while (top > 0 && names_groups(rows[top - 1], rows[top]) &&
         (top == header || count_names(rows[top]) < rows[top].filled()))
    --top;
  return header - top;
}

void check_single_header(const Record& header, std::span<const Record> data, const ColumnShapes& shapes) {
  // In a very short table, further rows of names may outnumber the data. Then the last row shows the columns' shapes.
  const ColumnShapes last(data.last(data.size() <= 4 ? std::min<std::size_t>(data.size(), 1) : 0));
  const auto is_more = [&](const Record& row) {
    return looks_like_more_header(row, shapes) || (last.fit(row).values == 0 && last.fit(row).words > 2);
  };
  std::size_t more = 0;
  while (more + 1 < data.size() && data[more].cells != header.cells && is_more(data[more])) ++more;
  if (more == 0) return;
  fail(
      "line {} looks like units or a second row of names{}. Give {} to keep the names on line {}, {} to take them from "
      "line {}, or {} if it is data",
      data[0].line, more > 1 ? fmt::format(", as do those to line {}", data[more - 1].line) : "",
      hint("first_row", data[more].line), header.line, hint("header_row", data[0].line), data[0].line,
      hint("first_row", data[0].line));
}

}  // namespace tamis
