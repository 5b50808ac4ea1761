#include "tamis/recipe/apply.h"

#include "tamis/io/write.h"
#include "written.h"

namespace tamis::cli {
namespace {

constexpr double kParsedBytes = 6;  // For each byte of a recipe, while it is loaded.

struct Flags {
  std::string recipe;
  Input input;
  TableOutput output;
  std::string zone;
  std::string history;
};

void run(const Flags& flags, Session& session) {
  ApplyOptions options = spelt_as(flags.input.typing());
  options.zone = flags.zone;
  session.outputs().protect(flags.recipe);
  if (!flags.history.empty()) session.outputs().protect(flags.history);
  const Destination destination = flags.output.stage(flags.input, session);
  std::error_code unknown;
  if (const auto bytes = std::filesystem::file_size(flags.recipe, unknown); !unknown)
    check_fits(kParsedBytes * static_cast<double>(bytes), session.memory(), "the recipe");
  const Recipe recipe = Recipe::load(flags.recipe);
  std::optional<Batch> history;
  if (!flags.history.empty()) {
    const Input earlier = flags.input.with_path(flags.history);
    history = earlier.blame([&] {
      const auto source = earlier.open(session, GapRows::keep_inner, &recipe);
      options.stores_numbers = source->dialect().decimal_points;
      return read_history(recipe, *source, options, session.job(), session.memory());
    });
    options.has_history = true;
  }
  const auto summary = flags.input.blame([&] {
    const auto source = flags.input.open(session, GapRows::keep_inner, &recipe);
    options.stores_numbers = source->dialect().decimal_points;
    const Applier applier(recipe, source->names(), options);
    SlicedSource sliced(*source, recipe.chain.batch_rows());
    AppliedSource rows(applier, sliced, session.job(), session.memory(), std::move(history));
    const std::size_t count = write_table(rows, destination, session.job(), session.memory());
    return TableOutput::Summary{count, rows.names().size(), rows.findings()};
  });
  flags.output.finish(flags.input, summary, session);
}

}  // namespace

Command apply_command() {
  const auto flags = std::make_shared<Flags>();
  ArgumentGroup reading = flags->input.flags(/*with_kinds=*/false);
  reading.arguments.push_back({"--time-zone", "ZONE", &flags->zone,
                               "Where times without a zone lie, if only the training rows or only these have one."});
  return {
      .name = "apply",
      .summary = "Prepare new rows as a recipe's training rows were.",
      .example = "tamis apply prepared/recipe.json new_houses.csv -o ready.csv",
      .groups = {{"OUTPUT",
                  {{"RECIPE", "", &flags->recipe, "The recipe.json that prep wrote.", true},
                   flags->input.file(),
                   flags->output.flag(),
                   {"--history", "FILE", &flags->history,
                    "Earlier rows, for the lags, windows and neighbours of these."}}},
                 std::move(reading)},
      .streams = true,
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
