#include "tamis/io/csv/records.h"

#include <fmt/format.h>

#include <algorithm>

#include "tamis/io/bytes.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

bool is_blank(std::string_view cell) { return trim(cell).empty(); }

}  // namespace

std::size_t Record::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_blank));
}

std::size_t Record::used() const {
  return static_cast<std::size_t>(cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), is_blank));
}

bool Record::is_empty_line() const { return cells.size() <= 1 && is_blank(text); }

bool Record::looks_like_comment() const {
  const std::size_t after = text.find_first_not_of('#');
  return text.starts_with('#') &&
         (after == std::string_view::npos || text[after] == ' ' || (after == 2 && cells[0] != "##"));
}

bool RecordReader::at_cell_end() const { return at_ == text_.size() || syntax_.parts_cells(text_[at_]); }

void RecordReader::pass_cell() { at_ = find_end_of_cell(text_, at_, syntax_); }

void RecordReader::skip_spaces() {
  while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && syntax_.separator != '\t'))) ++at_;
}

void RecordReader::pass_line_end() {
  at_ += std::min<std::size_t>(text_.size() - at_, text_.substr(at_).starts_with("\r\n") ? 2 : 1);
  ++line_;
}

std::string_view RecordReader::quoted_cell(const QuotedCell& quoted, Record& record) {
  const std::size_t opening_line = line_;
  if (quoted.quoting == Quoting::unclosed) {
    record.fault = fmt::format("the quote that opens on line {} is never closed", opening_line);
    record.has_line_ends = true;
    at_ = text_.size();
    return "";
  }
  const std::string_view cell = text_.substr(at_ + 1, quoted.closing - at_ - 1);
  if (!counts_records_) line_ += count_line_ends(cell);
  record.has_line_ends |= line_ > opening_line;
  at_ = quoted.closing + 1;
  while (at_ < text_.size() && syntax_.is_padding(text_[at_])) ++at_;
  if (!at_cell_end() && record.fault.empty()) {
    record.fault =
        line_ == opening_line
            ? fmt::format("line {} has text after a closing quote. Quotes inside a quoted cell must be doubled", line_)
            : fmt::format("the quote that opens on line {} is not closed before another on line {}", opening_line,
                          line_);
  }
  pass_cell();
  return cell.find('"') == std::string_view::npos ? cell : unquoted_.emplace_back(unescape(cell, quoted.quoting));
}

bool RecordReader::next(Record& record) {
  if (at_ == text_.size()) return false;
  record.line = line_;
  record.offset = at_;
  record.cells.clear();
  record.fault.clear();
  record.has_line_ends = false;
  for (;; ++at_) {
    const std::size_t padded = at_;
    skip_spaces();
    const bool opens = at_ < text_.size() && text_[at_] == '"' && syntax_.quotes != Quotes::none;
    const QuotedCell quoted = opens ? read_quoted(text_, at_, syntax_) : QuotedCell{Quoting::literal, at_};
    if (quoted.quoting != Quoting::literal) {
      record.cells.push_back(quoted_cell(quoted, record));
    } else {
      const std::size_t start = syntax_.separator == ' ' ? at_ : padded;
      pass_cell();
      if (syntax_.separator != ' ' || at_ > start) record.cells.push_back(text_.substr(start, at_ - start));
    }
    if (at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r') break;
  }
  record.text = text_.substr(record.offset, at_ - record.offset);
  pass_line_end();
  return true;
}

void RecordReader::resume_below(const Record& record) {
  at_ = std::min(text_.size(), text_.find_first_of("\r\n", record.offset));
  line_ = record.line;
  pass_line_end();
}

}  // namespace tamis
