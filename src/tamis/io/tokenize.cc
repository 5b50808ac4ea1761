#include "tamis/io/tokenize.h"

#include <arrow/csv/parser.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/closing.h"
#include "tamis/io/formulas.h"
#include "tamis/table/levels.h"
#include "tamis/text/marks.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Arrow's tokenizer takes any quote as it comes. It is trusted only with quotes that enclose whole cells.
bool has_regular_quotes(std::string_view text, char separator) {
  const auto is_edge = [&](std::size_t at) {
    return at >= text.size() || text[at] == separator || text[at] == '\n' || text[at] == '\r';
  };
  for (std::size_t quote = text.find('"'); quote != kNone; quote = text.find('"', quote + 1)) {
    if (!opens_cell(text, quote, separator)) continue;
    if (!is_edge(quote - 1)) return false;
    quote = closing_quote(text, quote);
    if (quote == kNone || !is_edge(quote + 1)) return false;
  }
  return true;
}

// These two give the cells column by column, or nothing unless each line is one record of `width` cells.

std::optional<Texts> split_unquoted(const Block& block, char separator, std::size_t width) {
  const std::string_view text = block.text();
  const std::size_t rows = block.line_ends;
  const auto marks = find_marks(text, separator, '\n', rows * width);
  if (!marks) return std::nullopt;
  Texts cells = Texts(rows * width).holding(block.bytes.owner());
  std::string_view* out = cells.writable();
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t mark = j; mark < marks->size(); mark += width) {
      const std::size_t start = mark == 0 ? 0 : (*marks)[mark - 1] + 1;
      *out++ = {&text[start], (*marks)[mark] - start};
    }
  }
  for (std::string_view& last : std::span(out - rows, rows)) {
    if (*std::to_address(last.end()) != '\n') return std::nullopt;
    last.remove_suffix(last.ends_with('\r') ? 1 : 0);
  }
  return cells;
}

std::optional<Texts> split_by_arrow(const Block& block, char separator, std::size_t width) {
  const std::string_view text = block.text();
  if (!has_regular_quotes(text, separator)) return std::nullopt;
  arrow::csv::ParseOptions options;
  options.delimiter = separator;
  options.ignore_empty_lines = false;
  const auto parser = std::make_shared<arrow::csv::BlockParser>(options, static_cast<std::int32_t>(width), -1,
                                                                static_cast<std::int32_t>(block.line_ends + 1));
  std::uint32_t parsed = 0;
  if (!parser->ParseFinal(text, &parsed).ok() || parsed != text.size() ||
      std::cmp_not_equal(parser->num_rows(), block.line_ends))
    return std::nullopt;
  Texts cells = Texts(block.line_ends * width).holding(parser);
  std::string_view* out = cells.writable();
  for (std::size_t j = 0; j < width; ++j) {
    std::ignore =
        parser->VisitColumn(static_cast<std::int32_t>(j), [&](const std::uint8_t* data, std::uint32_t size, bool) {
          *out++ = {static_cast<const char*>(static_cast<const void*>(data)), size};
          return arrow::Status::OK();
        });
  }
  return cells;
}

// The block is not the last, and so ends in a line end.
std::optional<Batch> tokenize_regular(const Block& block, const TextLayout& layout) {
  const std::string_view text = block.text();
  const std::size_t width = layout.names.size();
  if (layout.separator == ' ' || layout.usual_cells != width || text.size() > kLongestCell ||
      block.line_ends * width > text.size())
    return std::nullopt;
  const auto split = text.ends_with('\n') && text.find('"') == kNone ? split_unquoted : split_by_arrow;
  const std::optional<Texts> cells = split(block, layout.separator, width);
  if (!cells) return std::nullopt;
  Batch batch{.rows = block.line_ends};
  for (std::size_t j = 0; j < width; ++j) batch.columns.emplace_back(cells->slice(j * batch.rows, batch.rows));
  batch.lines = Integers::generate(batch.rows,
                                   [&](std::size_t row) { return static_cast<std::int64_t>(block.first_line + row); });
  return batch;
}

void check_record(const Record& record, const TextLayout& layout, bool is_last) {
  if (!record.fault.empty()) fail("{}", record.fault);
  if (std::ranges::any_of(record.cells, [](std::string_view cell) { return cell.size() > kLongestCell; })) {
    fail("line {} has a cell longer than the limit of {} MB", record.line, kLongestCell >> 20U);
  }
  const std::size_t count = record.cells.size();
  // A surplus empty cell is harmless unless it shows that the others have moved along.
  const bool overflows = count > layout.names.size() && record.used() > layout.names.size();
  if (!overflows && count >= layout.fewest_cells) return;
  std::string advice = overflows ? "A cell that holds the separator needs quotes" : "Add the separators that it lacks";
  if (is_last && !overflows)
    advice = fmt::format("The file may have been cut off. To stop before it, give --last-row {}", record.line - 1);
  fail("line {} has {}, but the table has {}. {}", record.line, counted(count, "field"),
       counted(layout.fewest_cells, "column"), advice);
}

bool repeats_header(const Record& record, const TextLayout& layout) {
  return layout.header.size() > 1 && std::ranges::equal(record.cells, layout.header, {}, trim, trim);
}

// Puts the rows of gaps that are to stay among the others.
void restore_gap_rows(std::vector<std::size_t> lines, std::vector<Record>& records, const TextRules& rules,
                      bool holds_end, BlockNotes& notes) {
  if (lines.empty()) return;
  const std::size_t end = records.empty() ? 0 : records.back().line;
  if (holds_end && rules.gap_rows != GapRows::keep_all && lines.back() != rules.last_line)
    notes.trailing_gap_rows = std::erase_if(lines, [&](std::size_t line) { return line > end; });
  notes.gap_rows = lines.size();
  notes.first_gap_line = lines.empty() ? 0 : lines[0];
  if (rules.gap_rows == GapRows::drop) return;
  const auto filled = std::ssize(records);
  for (const std::size_t line : lines) records.push_back({.line = line});
  std::ranges::inplace_merge(records, records.begin() + filled, {}, &Record::line);
}

Batch tokenize_irregular(const Block& block, const TextRules& rules, bool holds_end, BlockNotes& notes) {
  const TextLayout& layout = rules.layout;
  const auto reader = std::make_shared<RecordReader>(block.text(), layout.separator, block.first_line, rules.is_sheet);
  const auto note = [&](const Record& record, std::string_view what, std::string flag) {
    notes.skipped.push_back(
        {Topic::layout, "", 1, fmt::format("line {} was skipped as {}", record.line, what), std::move(flag)});
  };
  std::vector<Record> records;
  std::vector<std::size_t> gap_lines;
  for (Record record; reader->next(record) && record.line <= rules.last_line.value_or(record.line);) {
    if (record.is_empty_line && !rules.is_sheet) {
      ++notes.empty_lines;
    } else if (record.used() == 0 && record.fault.empty()) {
      gap_lines.push_back(record.line);
    } else if (repeats_header(record, layout)) {
      note(record, "a repeat of the header", "");
    } else {
      records.push_back(record);
    }
  }
  if (block.is_last && !rules.last_line && !records.empty()) {
    const std::string undo = fmt::format("--last-row {}", records.back().line);
    for (std::size_t lines = count_closing_notes(records, layout.names.size()); lines > 0;
         --lines, records.pop_back()) {
      note(records.back(), "a note below the table", undo);
    }
    for (std::size_t totals = count_closing_totals(records, block.first_line == layout.data_line); totals > 0;
         --totals, records.pop_back()) {
      note(records.back(), "a row of totals", undo);
    }
  }
  for (const Record& record : records) check_record(record, layout, block.is_last && &record == &records.back());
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

bool has_rows_to_skip(const Batch& batch, const TextLayout& layout) {
  const auto& first = std::get<Texts>(batch.columns[0]);
  const std::string_view name = layout.header.empty() ? "" : trim(layout.header[0]);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::string_view cell = trim(first[row]);
    if (!cell.empty() && cell != name) continue;
    Record record;
    for (const Column& column : batch.columns) record.cells.push_back(std::get<Texts>(column)[row]);
    if (record.used() == 0 || repeats_header(record, layout)) return true;
  }
  return false;
}

}  // namespace

Batch tokenize(const Block& block, const TextRules& rules, BlockNotes& notes) {
  check_utf8(block.text(), block.first_line);
  const bool holds_end = block.is_last || block.first_line + block.line_ends >
                                              rules.last_line.value_or(std::numeric_limits<std::size_t>::max());
  std::optional<Batch> batch = holds_end ? std::nullopt : tokenize_regular(block, rules.layout);
  if (!batch || has_rows_to_skip(*batch, rules.layout)) batch = tokenize_irregular(block, rules, holds_end, notes);
  if (rules.is_sheet || block.text().find('\'') == kNone) return std::move(*batch);
  for (Column& column : batch->columns) {
    auto& cells = std::get<Texts>(column);
    std::ranges::transform(cells, cells.writable(), without_guard);
  }
  return std::move(*batch);
}

}  // namespace tamis
