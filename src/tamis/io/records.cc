#include "tamis/io/records.h"

#include <fmt/format.h>

#include <algorithm>

#include "tamis/io/bytes.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

bool parts_cells(char c, char separator) {
  return c == separator || c == '\n' || c == '\r' || (separator == ' ' && c == '\t');
}

bool is_blank(std::string_view cell) { return trim(cell).empty(); }

}  // namespace

bool opens_cell(std::string_view text, std::size_t offset, char separator) {
  while (offset > 0 && text[offset - 1] == ' ' && separator != ' ') --offset;
  return offset == 0 || parts_cells(text[offset - 1], separator);
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote < text.size() - 1 && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

std::size_t Record::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_blank));
}

std::size_t Record::used() const {
  return static_cast<std::size_t>(cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), is_blank));
}

bool RecordReader::at_cell_end() const { return at_ == text_.size() || parts_cells(text_[at_], separator_); }

void RecordReader::skip_spaces() {
  while (at_ < text_.size() && (text_[at_] == ' ' || (separator_ == ' ' && text_[at_] == '\t'))) ++at_;
}

std::string_view RecordReader::quoted_cell(Record& record) {
  const std::size_t opening_line = line_;
  const std::size_t closing = closing_quote(text_, at_);
  if (closing == std::string_view::npos) {
    record.fault = fmt::format("the quote that opens on line {} is never closed", opening_line);
    at_ = text_.size();
    return "";
  }
  std::string_view cell = text_.substr(at_ + 1, closing - at_ - 1);
  if (!counts_records_) line_ += count_line_ends(cell);
  at_ = closing + 1;
  if (separator_ != ' ') skip_spaces();
  if (!at_cell_end() && record.fault.empty()) {
    record.fault =
        line_ == opening_line
            ? fmt::format("line {} has text after a closing quote. Quotes inside a quoted cell must be doubled", line_)
            : fmt::format("the quote that opens on line {} is not closed before another on line {}", opening_line,
                          line_);
  }
  while (!at_cell_end()) ++at_;
  if (cell.find('"') == std::string_view::npos) return cell;
  std::string& plain = unquoted_.emplace_back();
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain += cell[i];
  return plain;
}

bool RecordReader::next(Record& record) {
  if (at_ == text_.size()) return false;
  record.line = line_;
  record.offset = at_;
  record.cells.clear();
  record.fault.clear();
  for (;; ++at_) {
    const std::size_t padded = at_;
    skip_spaces();
    if (at_ < text_.size() && text_[at_] == '"') {
      record.cells.push_back(quoted_cell(record));
    } else {
      const std::size_t start = separator_ == ' ' ? at_ : padded;
      while (!at_cell_end()) ++at_;
      if (separator_ != ' ' || at_ > start) record.cells.push_back(text_.substr(start, at_ - start));
    }
    if (at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r') break;
  }
  record.is_empty_line = record.cells.size() <= 1 && is_blank(text_.substr(record.offset, at_ - record.offset));
  at_ += std::min<std::size_t>(text_.size() - at_, text_.substr(at_).starts_with("\r\n") ? 2 : 1);
  ++line_;
  return true;
}

}  // namespace tamis
