#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "input.h"
#include "tamis/base/json.h"
#include "tamis/infer/names.h"
#include "tamis/io/lines.h"
#include "tamis/table/levels.h"
#include "tamis/text/splitter.h"

namespace tamis::cli {
namespace {

struct Flags {
  Input input;
  std::optional<std::string> column;
  std::optional<std::string> words;
  std::vector<std::string> stop_lists;
  bool stem = false;
};

WordOptions options_of(const Flags& flags) {
  WordOptions options{.stem = flags.stem};
  if (flags.words) options.protect = read_word_list(*flags.words);
  for (const std::string& name : flags.stop_lists) {
    const auto* language = std::ranges::find(kLanguageNames, name);
    if (language == kLanguageNames.end() && !std::filesystem::exists(name))
      misuse("--stop-words takes english, chinese or a file, not {}", name);
    std::ranges::move(language == kLanguageNames.end()
                          ? read_word_list(name)
                          : stop_words_of(static_cast<Language>(language - kLanguageNames.begin())),
                      std::back_inserter(options.stop_words));
  }
  return options;
}

void print_words(const Flags& flags, const WordRules& rules, Session& session) {
  const Format format = format_of(flags.input.path());
  if (!flags.column && !is_text_format(format)) misuse("name the column whose words are wanted");
  const auto source = flags.column ? flags.input.open(session, GapRows::keep_inner)
                                   : open_lines(flags.input.path(), flags.input.encoding());
  const std::size_t position = flags.column ? find_column(*flags.column, source->names()) : 0;
  const auto lines_of = [&](const Batch& batch) {
    if (std::holds_alternative<Opaque>(batch.columns[position])) fail("the column does not hold text");
    const Levels cells = to_levels(batch.columns[position]);
    Splitter splitter(rules);
    std::string lines;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::vector<std::string> words = splitter.forms(cells[row]);
      lines += session.wants_json() ? Json(words).dump() : fmt::to_string(fmt::join(words, " "));
      lines += '\n';
    }
    return lines;
  };
  scan(*source, session.job(), lines_of, [&](const std::string& lines) { session.print(lines); });
}

}  // namespace

Command tokens_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "tokens",
      .summary = "Print the words of each line of a text, or of each cell of a column.",
      .example = "tamis tokens reviews.csv comment --stem --stop-words english",
      .groups = {{"WORDS",
                  {flags->input.file(),
                   {"COL", "", &flags->column, "A column. Without it, the file is plain text."},
                   {"--stem", "", &flags->stem, "Give each English word's stem."},
                   {"--words", "FILE", &flags->words, "Terms, one a line, that are never split or stemmed."},
                   {"--stop-words", "LIST", &flags->stop_lists,
                    "Leave out english or chinese stop words, or a file's. Can be repeated."}}},
                 flags->input.flags(false)},
      .run =
          [flags](Session& session) {
            const WordRules rules(options_of(*flags));
            flags->input.blame([&] { print_words(*flags, rules, session); });
          },
  };
}

}  // namespace tamis::cli
