#include <array>

#include "input.h"
#include "tamis/base/words.h"
#include "tamis/io/write.h"
#include "tamis/report/report.h"
#include "tamis/report/screen.h"

namespace tamis::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 2> kFormats = {"csv", "parquet"};

struct Flags {
  Input input;
  PrepareOptions options;
  std::string task = "auto";
  std::string folder = "prepared";
  std::string format = "csv";
};

Prepared fit(const Flags& flags, Session& session) {
  PrepareOptions options = flags.options;
  options.task = static_cast<Task>(choose("--task", flags.task, kTaskNames));
  TypingOptions typing = flags.input.typing();
  const auto source = flags.input.open(session);
  return prepare(*source, typing, options, session.job());
}

void run(const Flags& flags, Session& session) {
  const std::size_t format = choose("--format", flags.format, kFormats);
  const fs::path folder = flags.folder;
  const auto table_in = [&](std::size_t index) { return folder / fmt::format("prepared.{}", kFormats[index]); };
  Outputs& outputs = session.outputs();
  outputs.protect(flags.input.path());
  const Destination table = outputs.stage(table_in(format));
  const Destination data = outputs.stage(folder / "report.json");
  const Destination page = outputs.stage(folder / "report.html");
  const Destination recipe = outputs.stage(folder / "recipe.json");
  // An earlier run's table in the other format would not match the new recipe.
  if (fs::exists(recipe.path)) outputs.retire(table_in(1 - format));

  const Prepared prepared = flags.input.blame([&] { return fit(flags, session); });
  PreparedSource rows(prepared, PreparedSource::Shape::training_rows_and_target);
  flags.input.blame([&] { write_table(rows, table, session.job()); });
  const Report report = make_report(
      prepared, flags.input.path() == "-" ? flags.input.name() : fs::path(flags.input.path()).filename().string());
  const std::string json = report_json(report);
  write_text(data, json);
  write_text(page, report_html(report));
  write_text(recipe, prepared.recipe->to_json());
  outputs.commit();

  Page ending(Session::width());
  ending.section("Wrote");
  ending.paragraph(fmt::format("{}, with recipe.json, report.json and report.html beside it", table.path.string()));
  session.print(session.wants_json() ? json : report_summary(report, Session::width()) + ending.text());
}

}  // namespace

Command prep_command() {
  const auto flags = std::make_shared<Flags>();
  PlanChoices& choices = flags->options.choices;
  return {
      .name = "prep",
      .summary = "Make a model-ready table, a recipe for new rows, and a report.",
      .example = "tamis prep houses.csv --target price",
      .groups = {{"PREPARING",
                  {
                      flags->input.file(),
                      {"-t,--target", "COL", &flags->options.target,
                       "The column to predict. Without it, nothing is selected."},
                      {"-o,--output", "DIR", &flags->folder, "The folder to write to. Default: prepared."},
                      {"--format", "csv|parquet", &flags->format, "The prepared table's format."},
                      {"--task", "TASK", &flags->task, "regression or classification, if the target's values mislead."},
                      {"--keep", "COL", &flags->options.keep, "Never drop this column. Can be repeated."},
                      {"--outliers", "clip|keep", &choices.outliers, "What to do with values beyond the fences."},
                      {"--fence", "K", &choices.fence, "How many IQR the fences lie beyond the quartiles. Default: 3."},
                      {"--scale", "zscore|none", &choices.scale, "How to scale numbers."},
                      {"--select", "auto|none", &choices.select, "How to select columns."},
                      {"--seed", "N", &flags->options.seed, "The seed of everything random. Default: 0."},
                  }},
                 flags->input.flags()},
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
