#include "command.h"
#include "input.h"
#include "tamis/report/page.h"
#include "tamis/report/terminal/comparison_summary.h"

namespace tamis::cli {
namespace {

struct Flags {
  std::string earlier;
  Input input;
  std::optional<std::string> page;
};

void run(const Flags& flags, Session& session) {
  const Input earlier = flags.input.with_path(flags.earlier);
  const Input& later = flags.input;
  for (const Input* input : {&earlier, &later}) session.outputs().protect(input->path());
  const auto page = flags.page ? std::optional(session.outputs().stage(*flags.page)) : std::nullopt;
  const auto recipe = holds_recipe(earlier.path()) ? std::optional(Recipe::load(earlier.path())) : std::nullopt;
  const Baseline baseline = earlier.blame([&] {
    return recipe ? Baseline(*recipe, earlier.typing(), earlier.short_name())
                  : Baseline(*earlier.open(session), earlier.typing(), earlier.short_name(), session.job(),
                             session.memory());
  });
  const TableComparison comparison = later.blame([&] {
    return baseline.compare(*later.open(session, GapRows::drop, recipe ? &*recipe : nullptr), later.short_name(),
                            session.job(), session.memory());
  });
  if (page) write_text(*page, page_html(comparison_json(comparison)));
  session.outputs().commit();
  session.print(session.wants_json() ? comparison_json(comparison) : comparison_summary(comparison, Session::width()));
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "compare",
      .summary = "Show how each column has moved since an earlier table, or since a recipe was fitted.",
      .example = "tamis compare houses.csv new_houses.csv -o drift.html",
      .groups = {{"",
                  {{"EARLIER", "", &flags->earlier, "The earlier table, or a recipe.json.", true},
                   flags->input.file(),
                   {"-o,--output", "PAGE", &flags->page, "Also draw it as a web page."}}},
                 flags->input.flags()},
      .streams = true,
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
