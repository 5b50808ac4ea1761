#include "input.h"

#include <charconv>

#include "tamis/base/memory.h"
#include "tamis/base/words.h"

namespace tamis::cli {
namespace {

constexpr double kBytesForColumn = 10'000;  // A batch of a wide table still holds a hundred rows or so.

std::optional<std::size_t> line_number(std::string_view flag, const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  std::size_t number = 0;
  const char* end = word->data() + word->size();
  if (std::from_chars(word->data(), end, number).ptr != end || number == 0) {
    misuse("{} takes a line number, counted from 1, not {}", flag, in_quotes(*word));
  }
  return number;
}

std::optional<char> separator_of(const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  if (word->size() == 1 && std::string_view("\"\r\n").find(word->front()) == std::string_view::npos)
    return word->front();
  constexpr std::array<std::string_view, 6> kNames = {"comma", "semicolon", "tab", "\\t", "bar", "space"};
  return std::string_view(",;\t\t| ")[choose("--separator, unless it is one character,", *word, kNames)];
}

}  // namespace

ArgumentGroup Input::flags(bool with_kinds) {
  ArgumentGroup group{
      "READING",
      {
          {"--encoding", "NAME", &encoding_, "gbk, gb18030, utf-16, windows-1252 or another, if not UTF-8."},
          {"--separator", "CHAR", &separator_, "One character, or tab, or space for runs of spaces."},
          {"--sheet", "NAME", &sheet_, "A workbook's sheet, by name or by number from 1."},
          {"--no-header", "", &no_header_, "There are no names: use column_1, column_2 and so on."},
          {"--header-row", "N", &header_row_, "The line that has the names, counted from 1."},
          {"--first-row", "N", &first_row_, "The line where the rows start."},
          {"--last-row", "N", &last_row_, "The line where they end."},
          {"--decimal", ".|,", &words_.decimal, "The decimal mark."},
          {"--date-order", "dmy|mdy|ymd", &words_.date_order, "The order in dates such as 01/02/2024."},
          {"--missing", "VALUE", &words_.missing,
           "A value that stands for a gap, as in --missing=-200. Can be repeated."},
      }};
  if (with_kinds) {
    group.arguments.push_back(
        {"--type", "COL=KIND", &words_.types, "number, category, date, text or identifier. Can be repeated."});
    group.arguments.push_back(
        {"--as-text", "", &words_.as_text, "Take every column for text, unless --type says otherwise."});
    group.arguments.push_back({"--drop", "COL", &words_.drop, "Leave a column out. Can be repeated."});
  }
  return group;
}

std::string Input::short_name() const {
  const std::filesystem::path path = std::filesystem::path(name()).lexically_normal();
  return (path.has_filename() ? path : path.parent_path()).filename();
}

TypingOptions Input::typing() const { return parse_typing(words_); }

std::unique_ptr<Source> Input::open(Session& session, GapRows gap_rows) const {
  const ReadOptions options{separator_of(separator_),
                            encoding_,
                            no_header_,
                            line_number("--header-row", header_row_),
                            line_number("--first-row", first_row_),
                            line_number("--last-row", last_row_),
                            sheet_,
                            gap_rows};
  session.job().begin("Reading");
  std::unique_ptr<Source> source = open_table(path_, options);
  const std::size_t width = source->names().size();
  check_fits(kBytesForColumn * static_cast<double>(width), session.memory(), "reading " + counted(width, "column"));
  return source;
}

}  // namespace tamis::cli
