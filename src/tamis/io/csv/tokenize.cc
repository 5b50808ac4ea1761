#include "tamis/io/csv/tokenize.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv/closing.h"
#include "tamis/io/csv/formulas.h"
#include "tamis/io/csv/split.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// A surplus empty cell is harmless unless it shows that the others have moved along.
bool overflows(const Record& record, const TextLayout& layout) {
  return record.cells.size() > layout.names.size() && record.used() > layout.names.size();
}

bool has_wrong_length(const Record& record, const TextLayout& layout) {
  return overflows(record, layout) || record.cells.size() < layout.fewest_cells;
}

// Whether a record's quotes hold lines that are each as long as a row, and start as rows do: two stray quotes do that.
bool may_swallow_rows(const Record& record, const TextLayout& layout) {
  if (!record.has_line_ends || layout.syntax.quotes != Quotes::automatic || layout.names.size() == 1) return false;
  const bool by_tabs = layout.syntax.separator == '\t';
  RecordReader lines(record.text, {layout.syntax.separator, Quotes::none}, 1, false);
  for (Record line; lines.next(line);) {
    if (line.cells.size() != layout.usual_cells) return false;
    const bool starts_well =
        layout.starts_with_values ? !line.cells[0].empty() && is_digit(line.cells[0][0]) : layout.usual_cells > 4;
    if (!by_tabs && !starts_well) return false;
  }
  return true;
}

bool is_bad(const Record& record, const TextLayout& layout) {
  return !record.fault.empty() || has_wrong_length(record, layout) || may_swallow_rows(record, layout);
}

[[noreturn]] void fail_for_row(const Record& record, const TextLayout& layout, bool is_last) {
  if (!record.fault.empty())
    fail("{}. If quotes are ordinary characters here, give {}", record.fault, hint("quotes", "none"));
  if (may_swallow_rows(record, layout)) {
    fail(
        "a quote on line {} may be a stray one, since the lines that it encloses look like rows. Give {} if they are, "
        "or {} if they are one cell",
        record.line, hint("quotes", "none"), hint("quotes", "doubled"));
  }
  Message advice = compose(
      "{}. To leave such rows out, give {}",
      overflows(record, layout) ? "A cell that holds the separator needs quotes" : "Add the separators that it lacks",
      hint("bad_rows", "skip"));
  if (is_last && !overflows(record, layout))
    advice = compose("The file may have been cut off. To stop before it, give {}", hint("last_row", record.line - 1));
  fail("line {} has {}, but the table has {}. {}", record.line, counted(record.cells.size(), "field"),
       counted(layout.fewest_cells, "column"), advice);
}

void remove_bad_rows(std::vector<Record>& records, const TextRules& rules, bool holds_last, LineNotes& notes) {
  const std::size_t last_line = holds_last && !records.empty() ? records.back().line : 0;
  std::erase_if(records, [&](const Record& record) {
    if (record.text.size() > kLongestCell &&
        std::ranges::any_of(record.cells, [](std::string_view cell) { return cell.size() > kLongestCell; }))
      fail("line {} has a cell longer than the limit of {} MB", record.line, kLongestCell >> 20U);
    if (!is_bad(record, rules.layout)) return false;
    if (!rules.skips_bad_rows) fail_for_row(record, rules.layout, record.line == last_line);
    notes.bad_rows.add(record.line);
    return true;
  });
}

// A line such as "# 5,Bob" is a row if it can be one.
bool is_comment(const Record& record, const TextRules& rules) {
  if (rules.is_sheet || !record.text.starts_with('#')) return false;
  const auto is_number = [](std::string_view cell) { return scan_number(trim(cell)).has_value(); };
  const bool is_no_row = !record.fault.empty() || has_wrong_length(record, rules.layout);
  return record.looks_like_comment()
             ? is_no_row || (rules.layout.starts_with_values && std::ranges::none_of(record.cells, is_number))
             : is_no_row && record.cells.size() == 1;
}

bool repeats_header(const Record& record, const TextLayout& layout) {
  return layout.header.size() > 1 && std::ranges::equal(record.cells, layout.header, {}, trim, trim);
}

// Puts the rows of gaps that are to stay among the others.
void restore_gap_rows(std::vector<std::size_t> lines, std::vector<Record>& records, const TextRules& rules,
                      bool holds_end, LineNotes& notes) {
  if (lines.empty()) return;
  const std::size_t end = records.empty() ? 0 : records.back().line;
  if (holds_end && rules.gap_rows != GapRows::keep_all && lines.back() != rules.last_line)
    notes.has_trailing_gap_rows = std::erase_if(lines, [&](std::size_t line) { return line > end; }) > 0;
  for (const std::size_t line : lines) notes.gap_rows.add(line);
  if (rules.gap_rows == GapRows::drop) return;
  const auto filled = std::ssize(records);
  for (const std::size_t line : lines) records.push_back({.line = line});
  std::ranges::inplace_merge(records, records.begin() + filled, {}, &Record::line);
}

Batch tokenize_irregular(const Block& block, const TextRules& rules, bool holds_end, LineNotes& notes) {
  const TextLayout& layout = rules.layout;
  const auto reader = std::make_shared<RecordReader>(block.text(), layout.syntax, block.first_line, rules.is_sheet);
  const auto note = [&](const Record& record, std::string_view what, std::optional<Hint> undo) {
    notes.skipped.push_back(
        {Topic::layout, "", 1, fmt::format("line {} was skipped as {}", record.line, what), std::move(undo)});
  };
  std::vector<Record> records;
  std::vector<std::size_t> gap_lines;
  for (Record record; reader->next(record) && record.line <= rules.last_line.value_or(record.line);) {
    if (record.is_empty_line() && !rules.is_sheet) {
      notes.empty_lines.add(record.line);
    } else if (is_comment(record, rules)) {
      notes.comments.add(record.line);
      reader->resume_below(record);
    } else if (rules.skips_bad_rows && record.has_line_ends && is_bad(record, layout)) {
      notes.bad_rows.add(record.line);
      reader->resume_below(record);
    } else if (record.used() == 0 && record.fault.empty()) {
      gap_lines.push_back(record.line);
    } else if (repeats_header(record, layout)) {
      note(record, "a repeat of the header", {});
    } else {
      records.push_back(record);
    }
  }
  if (block.is_last && !rules.last_line && !records.empty()) {
    const Hint undo = hint("last_row", records.back().line);
    for (std::size_t lines = count_closing_notes(records, layout); lines > 0; --lines, records.pop_back()) {
      note(records.back(), "a note below the table", undo);
    }
    for (std::size_t totals = count_closing_totals(records, layout, block.first_line == layout.data_line); totals > 0;
         --totals, records.pop_back()) {
      note(records.back(), "a row of totals", undo);
    }
  }
  remove_bad_rows(records, rules, block.is_last, notes);
  restore_gap_rows(std::move(gap_lines), records, rules, holds_end, notes);

  Batch batch{.rows = records.size()};
  const Texts cells = Texts(batch.rows * layout.names.size()).holding(reader).holding(block.bytes.owner());
  for (std::size_t j = 0; j < layout.names.size(); ++j) {
    Texts column = cells.slice(j * batch.rows, batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row)
      column.writable()[row] = j < records[row].cells.size() ? records[row].cells[j] : "";
    batch.columns.emplace_back(std::move(column));
  }
  batch.lines =
      Integers::generate(batch.rows, [&](std::size_t row) { return static_cast<std::int64_t>(records[row].line); });
  return batch;
}

Record record_at(const Batch& batch, std::size_t row) {
  Record record;
  for (const Column& column : batch.columns) record.cells.push_back(std::get<Texts>(column)[row]);
  return record;
}

bool has_rows_to_skip(const Batch& batch, const TextLayout& layout) {
  const auto& first = std::get<Texts>(batch.columns[0]);
  const std::string_view name = layout.header.empty() ? "" : trim(layout.header[0]);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::string_view cell = trim(first[row]);
    if (layout.starts_with_values && cell.starts_with('#')) return true;
    if (!cell.empty() && cell != name) continue;
    const Record record = record_at(batch, row);
    if (record.used() == 0 || repeats_header(record, layout)) return true;
  }
  return false;
}

}  // namespace

Batch tokenize(const Block& block, const TextRules& rules, LineNotes& notes) {
  check_utf8(block.text(), block.first_line);
  const bool holds_end = block.is_last || block.first_line + block.line_ends >
                                              rules.last_line.value_or(std::numeric_limits<std::size_t>::max());
  const std::size_t width = rules.layout.names.size();
  // A last line without a line end is never regular.
  const bool may_be_regular =
      rules.layout.usual_cells == width && (!holds_end || (!rules.last_line && block.text().ends_with('\n')));
  std::optional<Batch> batch = may_be_regular ? split_regular(block, rules.layout.syntax, width) : std::nullopt;
  if (!batch || has_rows_to_skip(*batch, rules.layout) ||
      (holds_end && may_close(record_at(*batch, batch->rows - 1), rules.layout)))
    batch = tokenize_irregular(block, rules, holds_end, notes);
  if (rules.is_sheet || (block.text().find('\'') == kNone && block.text().find("=\"") == kNone))
    return std::move(*batch);
  for (Column& column : batch->columns) {
    auto& cells = std::get<Texts>(column);
    std::ranges::transform(cells, cells.writable(), rules.keeps_quoted_formulas ? without_apostrophe : without_guard);
  }
  return std::move(*batch);
}

}  // namespace tamis
