#include "tamis/io/csv/split.h"

#include <arrow/csv/parser.h>

#include <utility>

#include "tamis/text/marks.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Arrow's tokenizer takes any quote as it comes. It is trusted only with quotes that enclose whole cells.
bool has_regular_quotes(std::string_view text, CellSyntax syntax) {
  const auto is_edge = [&](std::size_t at) { return at >= text.size() || syntax.parts_cells(text[at]); };
  for (std::size_t quote = find_opening_quote(text, 0, syntax); quote != kNone;) {
    const QuotedCell cell = read_quoted(text, quote, syntax);
    if (cell.quoting != Quoting::doubled || !is_edge(quote - 1) || !is_edge(cell.closing + 1)) return false;
    quote = find_opening_quote(text, cell.closing + 1, syntax);
  }
  return true;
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

std::optional<Texts> split_by_arrow(const Block& block, CellSyntax syntax, std::size_t width) {
  const std::string_view text = block.text();
  if (!has_regular_quotes(text, syntax)) return std::nullopt;
  arrow::csv::ParseOptions options;
  options.delimiter = syntax.separator;
  options.quoting = syntax.quotes != Quotes::none;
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

}  // namespace

std::optional<Batch> split_regular(const Block& block, CellSyntax syntax, std::size_t width) {
  const std::string_view text = block.text();
  if (syntax.separator == ' ' || text.size() > kLongestCell || block.line_ends * width > text.size())
    return std::nullopt;
  const bool is_unquoted = syntax.quotes == Quotes::none || text.find('"') == kNone;
  const auto split = text.ends_with('\n') && is_unquoted ? split_unquoted : split_by_arrow;
  const std::optional<Texts> cells = split(block, syntax, width);
  if (!cells) return std::nullopt;
  Batch batch{.rows = block.line_ends};
  for (std::size_t j = 0; j < width; ++j) batch.columns.emplace_back(cells->slice(j * batch.rows, batch.rows));
  batch.lines = Integers::generate(batch.rows,
                                   [&](std::size_t row) { return static_cast<std::int64_t>(block.first_line + row); });
  return batch;
}

}  // namespace tamis
