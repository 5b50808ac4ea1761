#include "tamis/io/layout.h"

#include <algorithm>
#include <array>
#include <map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/names.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/formulas.h"
#include "tamis/io/separator.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kSampleRows = 300;

// "date", "number" and a unit, or nothing for a word.
std::string shape_of(std::string_view cell) {
  if (const auto number = scan_number(cell)) return "number " + number->unit;
  return scan_date(cell) ? "date" : "";
}

template <class Measure>
std::size_t most_common(std::span<const Record> rows, const Measure& measure) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (const Record& row : rows) ++counts[std::invoke(measure, row)];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::size_t cell_count(const Record& row) { return row.cells.size(); }

// The later of some rows, which are the likeliest to be data.
std::span<const Record> body_of(std::span<const Record> rows) { return rows.subspan(rows.size() / 2); }

// Whether the first row that is as long as the table's is one of names: words above numbers or dates.
bool names_follow(std::span<const Record> rows, std::size_t used, const ColumnShapes& shapes) {
  const auto full = std::ranges::find_if(rows, [&](const Record& row) { return row.used() >= used; });
  return full != rows.end() && shapes.fit(*full).values == 0 && shapes.fit(*full).words > 0;
}

// Titles and notes fill few cells, or come before a header that has more.
std::size_t skip_preamble(std::span<const Record> rows, const ColumnShapes& shapes) {
  const std::size_t width = most_common(body_of(rows), cell_count);
  const std::size_t used = most_common(body_of(rows), &Record::used);
  std::size_t header = 0;
  for (; header + 1 < rows.size(); ++header) {
    const Record& row = rows[header];
    const std::size_t filled = row.filled();
    const bool is_sparse =
        row.cells[0].starts_with('#') ? row.cells.size() != width || filled < used : 2 * filled <= used;
    if (row.used() < used && names_follow(rows.subspan(header), used, shapes)) continue;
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

// Names that are numbers: rising years, or 0, 1, 2 as pandas writes them.
bool names_by_numbers(const Record& row, std::span<const Record> below, const ColumnShapes& shapes) {
  const auto whole = [](std::string_view cell) {
    const auto number = scan_number(trim(cell));
    return number && number->point ? number->point->whole.value_or(-1) : -1;
  };
  const auto is_year = [](std::int64_t value) { return value >= 1800 && value < 2200; };
  std::vector<std::int64_t> values;
  bool years_below = true;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    if (!shapes.is_value(j, row.cells[j])) continue;
    values.push_back(whole(row.cells[j]));
    for (const Record& other : below.first(std::min<std::size_t>(below.size(), 3))) {
      years_below &= j < other.cells.size() && is_year(whole(other.cells[j]));
    }
  }
  const bool are_ordered = std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
  if (std::ranges::all_of(values, is_year) && are_ordered && !years_below) return true;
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
  if (fit.values + fit.words + fit.others == 0) return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_dash);
  return fit.values == 0 && fit.words > 0 &&
         (fit.words > 1 || (fit.others == 0 && row.cells.size() > 1) || std::ranges::any_of(row.cells, is_bracketed));
}

// A name, and right below it lines such as `Smith, John`.
bool may_be_one_column(std::span<const Record> rows, std::string_view text, const ColumnShapes& shapes) {
  const auto has_spaced_comma = [&](const Record& row) {
    const std::size_t comma = text.find_first_of(",\r\n", row.offset);
    return comma != std::string_view::npos && text.substr(comma).starts_with(", ") && row.cells.size() > 1 &&
           shapes.fit(row).others == row.filled();
  };
  return rows[0].cells.size() == 1 && rows[1].line == rows[0].line + 1 &&
         std::ranges::all_of(rows.subspan(1), has_spaced_comma);
}

// The index of the header, or of the first row if there is none.
std::size_t find_top(std::span<const Record> rows, std::string_view text, const ReadOptions& options,
                     const ColumnShapes& shapes) {
  const std::optional<std::size_t> given = options.no_header ? options.first_row : options.header_row;
  if (given) {
    const auto found = std::ranges::lower_bound(rows, *given, {}, &Record::line);
    if (found == rows.end() || (found->line != *given && !options.no_header))
      fail("line {} is empty, or past the end", *given);
    return static_cast<std::size_t>(found - rows.begin());
  }
  if (options.no_header) {
    const std::size_t width = most_common(body_of(rows), cell_count);
    const auto is_note = [&](const Record& row) {
      return row.cells.size() != width && (row.filled() == 1 || row.cells[0].starts_with('#'));
    };
    return static_cast<std::size_t>(std::ranges::find_if_not(rows, is_note) - rows.begin());
  }
  const std::size_t header = skip_preamble(rows, shapes);
  const Record& row = rows[header];
  if (header == 1 && may_be_one_column(rows, text, shapes)) {
    fail(
        "line {} could be a title, or the name of one column whose cells hold commas. Give --header-row {} for a "
        "title, or --separator tab for one column",
        rows[0].line, row.line);
  }
  if (header + 1 < rows.size() && looks_like_data(row, rows.subspan(header + 1), shapes)) {
    fail(
        "line {} looks like data, not like names of columns. Give --no-header, or --header-row N if line N has the "
        "names",
        row.line);
  }
  return header;
}

void name_columns(const Record* header, std::span<const Record> data, TextLayout& layout) {
  const Record& model = header != nullptr ? *header : data[0];
  layout.usual_cells = data.empty() ? model.cells.size() : most_common(data, cell_count);
  std::size_t width = header != nullptr ? header->cells.size() : layout.usual_cells;
  layout.fewest_cells = header != nullptr ? header->used() : width;
  // R leaves the column of row names out of the header.
  const bool has_row_names =
      header != nullptr && !data.empty() && std::ranges::all_of(data, [&](const Record& row) {
        return row.cells.size() == width + 1 && row.used() == width + 1 && layout.separator == ' ';
      });
  if (has_row_names) layout.fewest_cells = ++width;
  if (width > kMostColumns) fail("it has {} columns, and the limit is {}", grouped(width), grouped(kMostColumns));
  std::vector<std::string> names(width);
  for (std::size_t j = 0; header != nullptr && j < header->cells.size(); ++j) {
    std::string storage;
    names[j + (has_row_names ? 1 : 0)] = tidy(without_guard(header->cells[j]), storage);
    layout.header.emplace_back(header->cells[j]);
  }
  for (std::size_t j = 0; j < width; ++j) {
    if (names[j].empty()) layout.unnamed.push_back(j);
  }
  layout.names = distinct_names(names, layout.findings);
}

}  // namespace

ColumnShapes::ColumnShapes(std::span<const Record> rows) {
  std::size_t width = 0;
  for (const Record& row : rows) width = std::max(width, row.cells.size());
  shapes_.resize(std::min(width, kMostColumns));
  rows = rows.last(std::min(rows.size(), std::max<std::size_t>(4, 20'000 / (width + 1))));
  for (std::size_t j = 0; j < shapes_.size(); ++j) {
    std::map<std::string, std::size_t> counts;
    std::size_t cells = 0;
    for (const Record& row : rows) {
      const std::string_view cell = j < row.cells.size() ? trim(row.cells[j]) : "";
      if (is_gap_word(cell)) continue;
      ++counts[shape_of(cell)];
      ++cells;
    }
    for (const auto& [shape, count] : counts) {
      if (3 * count >= 2 * cells) shapes_[j] = shape;
    }
  }
}

bool ColumnShapes::is_value(std::size_t column, std::string_view cell) const {
  return column < shapes_.size() && !shapes_[column].empty() && shape_of(trim(cell)) == shapes_[column];
}

ColumnShapes::Fit ColumnShapes::fit(const Record& row) const {
  Fit fit;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    if (is_gap_word(trim(row.cells[j]))) continue;
    if (j >= shapes_.size() || shapes_[j].empty()) {
      ++fit.others;
    } else {
      ++(is_value(j, row.cells[j]) ? fit.values : fit.words);
    }
  }
  return fit;
}

std::vector<std::string> distinct_names(std::span<const std::string> header, Findings& findings) {
  UniqueNames unique;
  std::vector<std::string> names(header.size());
  // Names that are given come first, so that a made-up one never takes their place.
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!header[j].empty() && unique.reserve(header[j])) names[j] = header[j];
  }
  std::vector<std::string> renamed;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!names[j].empty()) continue;
    names[j] = unique.claim(header[j].empty() ? fmt::format("column_{}", j + 1) : header[j]);
    if (!header[j].empty()) renamed.push_back(printable(names[j]));
  }
  if (!renamed.empty()) {
    findings.push_back({Topic::layout, "", renamed.size(), "repeated names were numbered: " + listed(renamed, 5)});
  }
  return names;
}

TextLayout find_layout(std::string_view head, bool is_whole, const ReadOptions& options, bool counts_records) {
  const std::optional<char> declared = declared_separator(head);
  const std::size_t start =
      std::max(options.header_row.value_or(0), options.no_header ? options.first_row.value_or(0) : 0);
  TextLayout layout;
  if (options.separator || declared) {
    layout.separator = options.separator.value_or(declared.value_or(','));
  } else {
    RecordReader lines(head, '\x1f', 1, false);
    Record line;
    while (lines.next(line) && line.line < start) continue;
    layout.separator = guess_separator(head.substr(line.offset));
  }

  RecordReader reader(head, layout.separator, 1, counts_records);
  std::vector<Record> rows;
  std::vector<Record> blanks;
  for (Record row; rows.size() < kSampleRows && reader.next(row);) {
    if (row.line > options.last_row.value_or(row.line)) break;
    const bool is_cut = !row.fault.empty() && !is_whole && !rows.empty() && row.fault.ends_with("never closed");
    if (row.fault.ends_with("never closed") && !is_cut) fail("{}", row.fault);
    if (row.line < start || (declared && row.line == 1)) continue;
    row.used() > 0 ? rows.push_back(row) : blanks.push_back({.line = row.line, .offset = row.offset});
  }
  if (rows.empty() && start > 0) fail("line {} is past the end", start);
  if (rows.empty()) throw NoRows("the table is empty");

  const ColumnShapes shapes(rows.size() > 1 ? body_of(rows) : std::span<const Record>());
  const std::size_t top = find_top(rows, head, options, shapes);
  if (top > 0) {
    layout.findings.push_back({Topic::layout, "", rows[top].line - 1,
                               fmt::format("{} above the table skipped", counted(rows[top].line - 1, "line")),
                               "--header-row N"});
  }
  const Record* header = options.no_header ? nullptr : &rows[top];
  if (header != nullptr && !header->fault.empty()) fail("{}", header->fault);
  std::span<const Record> data = std::span(rows).subspan(top + (header != nullptr ? 1 : 0));
  while (!data.empty() && data[0].line < options.first_row.value_or(0)) data = data.subspan(1);
  // Rows of gaps may open the table, but blank rows above a sheet or between titles are no part of it.
  std::size_t first_line = header != nullptr ? header->line + 1 : top == 0 && !counts_records ? 1 : rows[top].line;
  first_line = std::max(first_line, options.first_row.value_or(0));
  const auto blank = std::ranges::lower_bound(blanks, first_line, {}, &Record::line);
  const bool opens_blank = blank != blanks.end() && (data.empty() || blank->line < data[0].line);
  if (data.empty() && !(opens_blank && options.gap_rows == GapRows::keep_all)) throw NoRows("the table has no rows");
  if (header != nullptr && !options.first_row && data.size() > 1 && data[0].cells != header->cells &&
      looks_like_more_header(data[0], shapes)) {
    fail(
        "line {0} looks like units or a second row of names. Give --first-row {1} to skip it, --header-row {0} to take "
        "the names from it, or --first-row {0} if it is data",
        data[0].line, data[1].line);
  }
  name_columns(header, data, layout);
  const Record& first = opens_blank ? *blank : data[0];
  layout.data_offset = first.offset;
  layout.data_line = first.line;
  return layout;
}

}  // namespace tamis
