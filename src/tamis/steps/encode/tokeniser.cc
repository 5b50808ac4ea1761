#include "tamis/steps/encode/tokeniser.h"

#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// Around an item, as in ["a", "b"].
constexpr std::string_view kWrapping = " \t\r\n[]{}'\"";

void cut_items(std::string_view text, std::string_view separators, std::vector<std::string_view>& tokens) {
  std::size_t start = 0;
  const auto end_item = [&](std::size_t end) {
    const std::string_view item = without_ends(text.substr(start, end - start), kWrapping);
    if (!item.empty()) tokens.push_back(item);
  };
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t at = next;
    next_character(text, next);
    if (separators.find(text.substr(at, next - at)) == std::string::npos) continue;
    end_item(at);
    start = next;
  }
  end_item(text.size());
}

// One and two ideographs say as much as three letters.
void cut_ngrams(std::string_view text, std::vector<std::string_view>& tokens) {
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    const bool is_short = is_ideograph(next_character(text, next));
    if (is_short) tokens.push_back(text.substr(start, next - start));
    std::size_t end = next;
    int more = is_short ? 1 : 2;
    for (; more > 0 && end < text.size(); --more) next_character(text, end);
    if (more == 0) tokens.push_back(text.substr(start, end - start));
  }
}

}  // namespace

void Tokeniser::cut(std::string_view cell, std::string& lowered, std::vector<std::string_view>& tokens) const {
  lowered.clear();
  tokens.clear();
  append_in_case(cell, false, lowered);
  takes_items_ ? cut_items(lowered, separators_, tokens) : cut_ngrams(lowered, tokens);
}

Expr Tokeniser::holds(const Expr& lowered, const std::string& token) const {
  if (!takes_items_) return expr::call(Op::contains, {lowered, expr::text(token)});
  return expr::regexp_matches(lowered,
                              fmt::format("(?:^|[{0}])[{1}]*{2}[{1}]*(?:[{0}]|$)", Pattern::quoted(separators_),
                                          Pattern::quoted(kWrapping), Pattern::quoted(token)));
}

}  // namespace tamis
