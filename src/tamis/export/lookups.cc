#include "tamis/export/lookups.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/text_functions.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

template <class Key>
using Entries = std::map<Key, std::size_t>;

// Entries that say what `otherwise` does are left out.
template <class Key>
Symbol table_of(Symbol cells, const Entries<Key>& entries, Symbol otherwise) {
  std::vector<Key> keys;
  std::vector<std::size_t> values;
  for (const auto& [key, value] : entries) {
    if (value != otherwise.term) keys.push_back(key), values.push_back(value);
  }
  if (keys.empty()) return otherwise;
  return cells.builder->add(
      {Op::lookup, otherwise->type, {cells.term, otherwise.term}, Term::Table{std::move(keys), std::move(values)}});
}

std::string in_case(std::string_view text, bool is_upper) {
  std::string out;
  append_in_case(text, is_upper, out);
  return out;
}

std::array<std::string, 4> usual_cases(const std::string& text) {
  const std::string lower = in_case(text, false);
  std::size_t first = 0;
  if (!lower.empty()) next_character(lower, first);
  return {text, lower, in_case(text, true), in_case(lower.substr(0, first), true) + lower.substr(first)};
}

std::string ascii_lower(std::string text) {
  std::ranges::transform(text, text.begin(), to_lower);
  return text;
}

// Some engines know the cases of ASCII's letters alone.
bool has_other_cases(std::string_view text) {
  std::string others;
  std::ranges::copy_if(text, std::back_inserter(others), [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
  return in_case(others, false) != others;
}

}  // namespace

Symbol look_up(Symbol cells, const LevelIndex& index, std::span<const Symbol> values) {
  Builder& builder = *cells.builder;
  const auto value_for = [&](std::string_view text) { return values[static_cast<std::size_t>(index.find(text)) + 1]; };
  if (cells->type == ExprType::number) {
    Entries<double> entries = {{0, value_for("0").term}, {1, value_for("1").term}};
    for (const std::string& level : index.levels()) {
      const double number = parse_number(level);
      if (std::abs(number) > 0x1p53 && std::ranges::all_of(level.substr(1), is_digit))
        fail("the level {} is too long for a number. Fit the recipe on that column as text", level);
      if (!std::isnan(number)) entries[number] = value_for(level).term;
    }
    const Symbol known = table_of(cells, entries, values[0]);
    return value_for("").term == values[0].term ? known : when(is_gap(cells), value_for(""), known);
  }
  const Symbol text = coalesce(cells, builder.text(""));
  std::vector<std::string> spellings = {"0", "1", "NaN", "NaT"};
  for (const std::string_view word : gap_words()) spellings.emplace_back(word);
  spellings.insert(spellings.end(), index.levels().begin(), index.levels().end());
  Entries<std::string> exact;
  std::map<std::string, std::size_t> alike;
  for (const std::string& level : index.levels()) ++alike[fold(level)];
  Entries<std::string> lowered;
  for (const std::string& spelling : spellings) {
    const bool is_ambiguous = alike[fold(spelling)] > 1;
    if (is_ambiguous || has_other_cases(spelling)) exact[spelling] = value_for(spelling).term;
    if (is_ambiguous) continue;
    for (const std::string& key : usual_cases(spelling)) lowered[ascii_lower(key)] = value_for(ascii_lower(key)).term;
  }
  return table_of(text, exact, table_of(call(Op::lower, ExprType::text, {text}), lowered, values[0]));
}

}  // namespace tamis
