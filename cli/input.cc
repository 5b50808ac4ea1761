#include "input.h"

#include <charconv>

#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/io/csv/records.h"
#include "tamis/text/unicode.h"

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

constexpr std::array<std::string_view, 3> kQuotes = {"auto", "doubled", "none"};
constexpr std::array<std::string_view, 2> kBadRows = {"refuse", "skip"};

// A name that holds a comma stands in quotes.
std::vector<std::string> names_of(const std::string& list) {
  RecordReader reader(list, {}, 1, false);
  Record record;
  reader.next(record);
  std::vector<std::string> names;
  for (const std::string_view cell : record.cells) names.emplace_back(trim(cell));
  if (!record.fault.empty() || record.filled() < names.size())
    misuse("--names takes names with commas between them, not {}", in_quotes(list));
  return names;
}

void follow(const Recipe& recipe, ReadOptions& options) {
  const auto note = [&](const Field& field) {
    options.wants_labels[field.name] = field.kind != Kind::number && !field.was_numbers;
  };
  std::ranges::for_each(recipe.schema.fields, note);
  if (recipe.target) note(recipe.target->field);
  options.keeps_quoted_formulas = recipe.has_quoted_formulas;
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
          {"--names", "A,B,…", &names_, "The columns' names, in place of a header."},
          {"--header-row", "N", &header_row_, "The line that has the names, counted from 1."},
          {"--first-row", "N", &first_row_, "The line where the rows start."},
          {"--last-row", "N", &last_row_, "The line where they end."},
          {"--quotes", "doubled|none", &quotes_, "Read quotes only as RFC 4180 has them, or as ordinary characters."},
          {"--bad-rows", "refuse|skip", &bad_rows_,
           "For rows of the wrong length, or with broken quotes. Default: refuse."},
      }};
  for (const char* option : {"decimal", "date_order", "missing", "date_format", "first_year"})
    group.arguments.push_back(flag(option));
  if (with_kinds) group.arguments.insert(group.arguments.end(), {flag("type"), flag("as_text"), flag("drop")});
  return group;
}

std::string Input::short_name() const {
  const std::filesystem::path path = std::filesystem::path(name()).lexically_normal();
  return (path.has_filename() ? path : path.parent_path()).filename();
}

TypingOptions Input::typing() const { return parse_typing(settings_.typing); }

std::unique_ptr<Source> Input::open(Session& session, GapRows gap_rows, const Recipe* recipe) const {
  ReadOptions options{separator_of(separator_),
                      encoding_,
                      no_header_,
                      line_number("--header-row", header_row_),
                      line_number("--first-row", first_row_),
                      line_number("--last-row", last_row_),
                      sheet_,
                      gap_rows,
                      names_of(names_),
                      static_cast<Quotes>(choose("--quotes", quotes_, kQuotes)),
                      choose("--bad-rows", bad_rows_, kBadRows) == 1,
                      session.memory()};
  options.job = session.job();
  if (recipe != nullptr) follow(*recipe, options);
  session.job().begin("Reading");
  std::unique_ptr<Source> source = open_table(path_, options);
  const std::size_t width = source->names().size();
  check_fits(kBytesForColumn * static_cast<double>(width), session.memory(), "reading " + counted(width, "column"));
  return source;
}

}  // namespace tamis::cli
