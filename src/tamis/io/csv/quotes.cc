#include "tamis/io/csv/quotes.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool ends_cell(std::string_view text, std::size_t closing, CellSyntax syntax) {
  if (closing == kNone) return false;
  std::size_t next = closing + 1;
  while (next < text.size() && syntax.is_padding(text[next])) ++next;
  return next == text.size() || syntax.parts_cells(text[next]);
}

bool spans_lines(std::string_view text, std::size_t opening, std::size_t closing) {
  return closing == kNone || text.substr(opening, closing - opening).find_first_of("\r\n") != kNone;
}

std::size_t unescaped_quote(std::string_view text, std::size_t opening) {
  for (std::size_t at = opening + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at;
  }
  return kNone;
}

}  // namespace

std::size_t find_opening_quote(std::string_view text, std::size_t offset, CellSyntax syntax) {
  if (syntax.quotes == Quotes::none) return kNone;
  for (std::size_t quote = text.find('"', offset); quote != kNone; quote = text.find('"', quote + 1)) {
    std::size_t start = quote;
    while (start > 0 && syntax.is_padding(text[start - 1])) --start;
    if (start == 0 || syntax.parts_cells(text[start - 1])) return quote;
  }
  return kNone;
}

QuotedCell read_quoted(std::string_view text, std::size_t opening, CellSyntax syntax, bool is_cut) {
  bool has_backslash = false;
  std::size_t closing = text.find('"', opening + 1);
  for (; closing != kNone; closing = text.find('"', closing + 2)) {
    has_backslash |= text[closing - 1] == '\\';
    if (closing + 1 == text.size() || text[closing + 1] != '"') break;
  }
  const QuotedCell standard{closing == kNone ? Quoting::unclosed : Quoting::doubled, closing};
  const bool is_sound = ends_cell(text, closing, syntax);
  if (syntax.quotes == Quotes::doubled || (is_sound && !has_backslash)) return standard;
  const bool spans = spans_lines(text, opening, closing);
  if (has_backslash && (spans || !is_sound)) {
    const std::size_t other = unescaped_quote(text, opening);
    if (ends_cell(text, other, syntax) && !(is_sound && spans_lines(text, opening, other)))
      return {Quoting::backslashed, other};
  }
  if (is_sound || (closing == kNone && is_cut && text.size() - opening <= kLongestCell)) return standard;
  // Text separated by tabs is often written with no quoting, since its cells hold no tabs.
  const bool is_phrase = !spans && text.substr(opening, closing - opening).find(syntax.separator) == kNone;
  return syntax.separator == '\t' || is_phrase ? QuotedCell{Quoting::literal, opening} : standard;
}

std::string unescape(std::string_view inside, Quoting quoting) {
  std::string plain;
  plain.reserve(inside.size());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    const bool escapes = quoting == Quoting::doubled ? inside[i] == '"'
                                                     : inside[i] == '\\' && i + 1 < inside.size() &&
                                                           (inside[i + 1] == '"' || inside[i + 1] == '\\');
    plain += inside[escapes ? ++i : i];
  }
  return plain;
}

}  // namespace tamis
