#include "tamis/expr/formula/tokens.h"

#include <algorithm>
#include <array>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Type = FormulaToken::Type;

// A quote inside is doubled.
FormulaToken read_quoted(std::string_view formula, std::size_t& offset) {
  const char quote = formula[offset];
  FormulaToken token{quote == '"' ? Type::quoted_name : Type::text, "", offset};
  for (++offset; offset < formula.size(); token.value += formula[offset++]) {
    if (formula[offset] != quote) continue;
    ++offset;
    if (!formula.substr(offset).starts_with(quote)) return token;
  }
  fail_in_formula(formula, token.offset, "this quote is never closed");
}

FormulaToken read_plain(std::string_view formula, std::size_t& offset) {
  static const std::array patterns = {
      std::pair(Type::number, Pattern(R"(^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", 0)),
      std::pair(Type::word, Pattern(R"(^(?:\w|[^[:ascii:]\pZ])+)", 0)),
      std::pair(Type::symbol, Pattern(R"(^(?:<=|>=|<>|!=|==|\|\||\*\*|::|[-+*/%^(),<>=]))", 0)),
  };
  for (const auto& [type, pattern] : patterns) {
    const auto found = pattern.find(formula.substr(offset));
    if (!found) continue;
    FormulaToken token{type, std::string(*found), offset};
    if (type != Type::number) append_in_case(*found, false, token.key);
    offset += found->size();
    return token;
  }
  fail_in_formula(formula, offset, "this sign means nothing here. A column's name may need double quotes");
}

}  // namespace

std::vector<FormulaToken> formula_tokens(std::string_view formula) {
  static const Pattern blank(R"(^(?:[\s\pZ]|--.*)*)", 0);
  if (const std::size_t invalid = find_invalid_utf8(formula); invalid != std::string_view::npos)
    fail("a formula must be UTF-8, and its byte {} is not", invalid + 1);
  std::vector<FormulaToken> tokens;
  for (std::size_t offset = 0; (offset += blank.find(formula.substr(offset)).value_or("").size()) < formula.size();)
    tokens.push_back(formula[offset] == '"' || formula[offset] == '\'' ? read_quoted(formula, offset)
                                                                       : read_plain(formula, offset));
  tokens.push_back({.offset = formula.size()});
  return tokens;
}

void fail_in_formula(std::string_view formula, std::size_t offset, const Message& mistake) {
  if (offset == formula.size()) fail("at the end of {}: {}", in_quotes(formula), mistake);
  std::size_t characters = 1;
  for (std::size_t at = 0; at < offset; ++characters) next_character(formula, at);
  fail("at character {} of {}, before {}: {}", characters, in_quotes(formula),
       in_quotes(shorten(formula.substr(offset), 20)), mistake);
}

}  // namespace tamis
