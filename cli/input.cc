#include "input.h"

#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/io/csv/records.h"
#include "tamis/text/unicode.h"

namespace tamis::cli {
namespace {

constexpr double kBytesForColumn = 32'000;  // A batch of a wide table still holds a hundred rows or so.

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
          {"--encoding", "NAME", &words_.encoding, "gbk, gb18030, utf-16, windows-1252 or another, if not UTF-8."},
          {"--separator", "CHAR", &words_.separator, "One character, or tab, or space for runs of spaces."},
          {"--sheet", "NAME", &words_.sheet, "A workbook's sheet, by name or by number from 1."},
          {"--no-header", "", &words_.no_header, "There are no names: use column_1, column_2 and so on."},
          {"--names", "A,B,…", &names_, "The columns' names, in place of a header."},
          {"--header-row", "N", &words_.header_row, "The line that has the names, counted from 1."},
          {"--first-row", "N", &words_.first_row, "The line where the rows start."},
          {"--last-row", "N", &words_.last_row, "The line where they end."},
          {"--quotes", "doubled|none", &words_.quotes,
           "Read quotes only as RFC 4180 has them, or as ordinary characters."},
          {"--bad-rows", "refuse|skip", &words_.bad_rows,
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
  ReadOptions options = parse_reading(words_);
  std::tie(options.gap_rows, options.names, options.memory) = std::tuple(gap_rows, names_of(names_), session.memory());
  options.job = session.job();
  if (recipe != nullptr) follow(*recipe, options);
  session.job().begin("Reading");
  std::unique_ptr<Source> source = open_table(path_, options);
  const std::size_t width = source->names().size();
  check_fits(kBytesForColumn * static_cast<double>(width), session.memory(), "reading " + counted(width, "column"));
  return source;
}

}  // namespace tamis::cli
