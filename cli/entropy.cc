#include "input.h"
#include "tamis/infer/names.h"
#include "tamis/infer/sentinels.h"
#include "tamis/report/terminal/entropy_summary.h"

namespace tamis::cli {
namespace {

struct Flags {
  Input input;
  std::string x;
  std::optional<std::string> y;
};

// Other columns are not read, so nothing in them can be an error.
Table read_columns(const Flags& flags, Session& session) {
  TypingOptions typing = flags.input.typing();
  const auto source = flags.input.open(session);
  std::vector wanted = {source->names()[find_column(flags.x, source->names())]};
  if (flags.y) wanted.push_back(source->names()[find_column(*flags.y, source->names())]);
  typing.unread = source->names();
  std::erase_if(typing.unread, [&](const std::string& name) { return std::ranges::count(wanted, name) > 0; });
  Table whole = read_table(*source, typing, session.job(), {.ends = true});
  if (!flags.input.settings().keep_codes) blank_sentinels(whole, session.job());
  Table table{.rows = {.rows = whole.rows.rows}, .findings = whole.findings};
  for (const std::string& name : wanted) {
    const std::size_t j = find_column(name, whole.schema.names());
    table.schema.fields.push_back(whole.schema.fields[j]);
    table.rows.columns.push_back(whole.rows.columns[j]);
  }
  return table;
}

void run(const Flags& flags, Session& session) {
  const EntropyReport report = flags.input.blame(
      [&] { return measure_entropies(read_columns(flags, session), flags.input.seed(), session.job()); });
  session.print(session.wants_json() ? entropy_json(report) : entropy_summary(report, Session::width()));
}

}  // namespace

Command entropy_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "entropy",
      .summary = "Show a column's entropy, or what two columns say about each other.",
      .example = "tamis entropy houses.csv district garage",
      .groups = {{"MEASURING",
                  {flags->input.file(),
                   {"X", "", &flags->x, "A column.", true},
                   {"Y", "", &flags->y, "Another."},
                   flags->input.flag("keep_codes"),
                   flags->input.flag("seed", {}, "The seed that parts equal numbers. Default: 0.")}},
                 flags->input.flags()},
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
