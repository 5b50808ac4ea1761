#include "tamis/io/read_words.h"

#include <array>
#include <charconv>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

std::optional<std::size_t> line_number(const std::string& option, const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  std::size_t number = 0;
  const char* end = word->data() + word->size();
  if (std::from_chars(word->data(), end, number).ptr != end || number == 0) {
    misuse("{} takes a line number, counted from 1, not {}", hint(option), in_quotes(*word));
  }
  return number;
}

std::optional<char> separator_of(const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  if (word->size() == 1 && std::string_view("\"\r\n").find(word->front()) == std::string_view::npos)
    return word->front();
  constexpr std::array<std::string_view, 6> kNames = {"comma", "semicolon", "tab", "\\t", "bar", "space"};
  return std::string_view(
      ",;\t\t| ")[choose(compose("{}, unless it is one character,", hint("separator")), *word, kNames)];
}

constexpr std::array<std::string_view, 3> kQuotes = {"auto", "doubled", "none"};
constexpr std::array<std::string_view, 2> kBadRows = {"refuse", "skip"};

}  // namespace

ReadOptions parse_reading(const ReadWords& words) {
  return {.separator = separator_of(words.separator),
          .encoding = words.encoding,
          .no_header = words.no_header,
          .header_row = line_number("header_row", words.header_row),
          .first_row = line_number("first_row", words.first_row),
          .last_row = line_number("last_row", words.last_row),
          .sheet = words.sheet,
          .names = words.names,
          .quotes = static_cast<Quotes>(choose(hint("quotes"), words.quotes, kQuotes)),
          .skips_bad_rows = choose(hint("bad_rows"), words.bad_rows, kBadRows) == 1};
}

}  // namespace tamis
