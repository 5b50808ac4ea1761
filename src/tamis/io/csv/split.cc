#include "tamis/io/csv/split.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "tamis/text/marks.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Moves `at` to the end of the cell that starts there. Nothing unless its quotes, if any, enclose all of it as RFC 4180
// has them.
std::optional<std::string_view> next_cell(std::string_view text, std::size_t& at, CellSyntax syntax,
                                          std::deque<std::string>& unescaped) {
  const std::size_t start = at;
  const bool has_quotes = syntax.quotes != Quotes::none;
  if (!has_quotes || start == text.size() || text[start] != '"') {
    at = find_end_of_cell(text, start, syntax);
    const std::string_view cell = text.substr(start, at - start);
    const auto* first = std::ranges::find_if_not(cell, [&](char c) { return syntax.is_padding(c); });
    return has_quotes && first != cell.end() && *first == '"' ? std::nullopt : std::optional(cell);
  }
  const QuotedCell quoted = read_quoted(text, start, syntax);
  if (quoted.quoting != Quoting::doubled) return std::nullopt;
  at = quoted.closing + 1;
  const std::string_view inside = text.substr(start + 1, quoted.closing - start - 1);
  return inside.find('"') == kNone ? inside : unescaped.emplace_back(unescape(inside, quoted.quoting));
}

// These two give the cells column by column, or nothing unless each line is one record of `width` cells.

std::optional<Texts> split_unquoted(const Block& block, CellSyntax syntax, std::size_t width) {
  const std::string_view text = block.text();
  const std::size_t rows = block.line_ends;
  const auto marks = find_marks(text, syntax.separator, '\n', rows * width);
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

std::optional<Texts> split_quoted(const Block& block, CellSyntax syntax, std::size_t width) {
  const std::string_view text = block.text();
  const std::size_t rows = block.line_ends;
  const auto unescaped = std::make_shared<std::deque<std::string>>();
  Texts cells = Texts(rows * width).holding(block.bytes.owner()).holding(unescaped);
  std::size_t at = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t j = 0; j < width; ++j, ++at) {
      const std::optional<std::string_view> cell = next_cell(text, at, syntax, *unescaped);
      if (!cell || at == text.size() ||
          (j + 1 < width ? text[at] != syntax.separator : text[at] != '\n' && text[at] != '\r'))
        return std::nullopt;
      cells.writable()[j * rows + row] = *cell;
    }
    at += text[at - 1] == '\r' && text.substr(at).starts_with('\n') ? 1 : 0;
  }
  return at == text.size() ? std::optional(cells) : std::nullopt;
}

}  // namespace

std::optional<Batch> split_regular(const Block& block, CellSyntax syntax, std::size_t width) {
  const std::string_view text = block.text();
  if (syntax.separator == ' ' || text.size() > kLongestCell || block.line_ends * width > text.size())
    return std::nullopt;
  const bool is_unquoted = syntax.quotes == Quotes::none || text.find('"') == kNone;
  const auto split = text.ends_with('\n') && is_unquoted ? split_unquoted : split_quoted;
  const std::optional<Texts> cells = split(block, syntax, width);
  if (!cells) return std::nullopt;
  Batch batch{.rows = block.line_ends};
  for (std::size_t j = 0; j < width; ++j) batch.columns.emplace_back(cells->slice(j * batch.rows, batch.rows));
  batch.lines = Integers::generate(batch.rows,
                                   [&](std::size_t row) { return static_cast<std::int64_t>(block.first_line + row); });
  return batch;
}

}  // namespace tamis
