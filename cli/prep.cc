#include <array>
#include <nlohmann/json.hpp>

#include "input.h"
#include "tamis/base/files.h"
#include "tamis/base/words.h"
#include "tamis/io/lines.h"
#include "tamis/io/write.h"
#include "tamis/recipe/plan_file.h"
#include "tamis/report/charts.h"
#include "tamis/report/page.h"
#include "tamis/report/terminal/screen.h"

namespace tamis::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 2> kFormats = {"csv", "parquet"};

struct Flags {
  Input input;
  PlanChoices choices;
  std::optional<std::string> plan;
  std::optional<std::string> words;
  std::string folder = "prepared";
  std::string format = "csv";
};

Plan plan_of(const Flags& flags) {
  const Settings& settings = flags.input.settings();
  PlanChoices choices = flags.choices;
  if (flags.words) choices.words = read_word_list(*flags.words);
  return flags.plan ? amended(load_plan(*flags.plan), settings, choices) : automatic_plan(settings, choices);
}

// An edited plan that would be replaced is first copied, to a name that this returns.
std::string stage_edited_plan(const fs::path& folder, Outputs& outputs) {
  const fs::path path = folder / "plan.toml";
  std::string copy;
  if (const std::string old = fs::is_regular_file(path) ? read_file(path, std::size_t{1} << 30U) : "";
      !old.empty() && is_edited(old)) {
    for (int number = 1; copy.empty() || fs::exists(folder / copy); ++number)
      copy = fmt::format("plan-edited-{}.toml", number);
    write_text(outputs.stage(folder / copy), old);
  }
  return copy;
}

void run(const Flags& flags, Session& session) {
  const std::size_t format = choose("--format", flags.format, kFormats);
  const fs::path folder = flags.folder;
  const auto table_in = [&](std::size_t index) { return folder / fmt::format("prepared.{}", kFormats[index]); };
  const Plan plan = plan_of(flags);
  Outputs& outputs = session.outputs();
  outputs.protect(flags.input.path());
  const Destination table = outputs.stage(table_in(format));
  const Destination data = outputs.stage(folder / "report.json");
  const Destination page = outputs.stage(folder / "report.html");
  // A plan that is being edited in this folder is an input, and stays as it is.
  std::error_code absent;
  const bool keeps_plan = flags.plan && fs::equivalent(*flags.plan, folder / "plan.toml", absent);
  if (flags.plan) outputs.protect(*flags.plan);
  const std::string copied = keeps_plan ? "" : stage_edited_plan(folder, outputs);
  const auto plan_file = keeps_plan ? std::nullopt : std::optional(outputs.stage(folder / "plan.toml"));
  const Destination recipe = outputs.stage(folder / "recipe.json");
  // An earlier run's table in the other format would not match the new recipe.
  outputs.retire(table_in(1 - format));

  const auto source = flags.input.blame([&] { return flags.input.open(session); });
  const Prepared prepared = flags.input.blame(
      [&] { return prepare(*source, plan, Extras::score_and_sample, session.job(), session.memory()); });
  const auto write_rows = [&] {
    write_table(*prepared_rows(prepared, Shape::training_rows_and_target), table, session.job(), session.memory());
  };
  const Report report = make_report(prepared, flags.input.short_name());
  std::string json;
  // Neither keeps every core busy, so they run side by side if there is memory for that.
  const bool has_room = session.memory() >= (prepared.recipe->target ? 8 : 2) * kLeastMemory;  // Models take most.
  (has_room ? session.job() : session.job().sized_for(0)).for_each(2, [&](std::size_t task) {
    task == 0 ? flags.input.blame(write_rows)
              : void(json = report_json(report, report_charts(prepared, report, session.job().unseen())));
  });
  write_text(data, json);
  write_text(page, page_html(json));
  if (plan_file) write_text(*plan_file, sealed_plan_text(prepared.plan));
  write_text(recipe, prepared.recipe->to_json());
  outputs.commit();

  Page ending(Session::width());
  ending.section("Wrote");
  ending.paragraph(
      fmt::format("{}, with recipe.json, plan.toml, report.json and report.html beside it", table.path.string()));
  if (!copied.empty())
    ending.paragraph(
        fmt::format("The earlier plan.toml had been edited, and is now {}. Give it with --plan to use it", copied));
  session.print(session.wants_json() ? json : report_summary(report, Session::width()) + ending.text());
}

}  // namespace

Command prep_command() {
  const auto flags = std::make_shared<Flags>();
  Input& input = flags->input;
  const auto choice = [&](std::string_view option) { return flag_for(find_setting(flags->choices, option)); };
  return {
      .name = "prep",
      .summary = "Make a model-ready table, a recipe for new rows, and a report.",
      .example = "tamis prep houses.csv --target price",
      .groups = {{"PREPARING",
                  {
                      input.file(),
                      input.flag("target", "-t", "The column to predict. Without it, nothing is selected."),
                      {"-o,--output", "DIR", &flags->folder, "The folder to write to. Default: prepared."},
                      {"--format", "csv|parquet", &flags->format, "The prepared table's format."},
                      {"--plan", "FILE", &flags->plan, "Fit this plan in place of the automatic one."},
                      input.flag("task"),
                      input.flag("time"),
                      input.flag("group"),
                      input.flag("weight"),
                      input.flag("keep"),
                      input.flag("pass"),
                      input.flag("keep_codes"),
                      input.flag("seed"),
                  }},
                 {"THE AUTOMATIC PLAN",
                  {
                      choice("preset"),
                      choice("derive"),
                      choice("horizon"),
                      choice("construct"),
                      choice("portable"),
                      choice("outliers"),
                      choice("fence"),
                      choice("fill"),
                      choice("scale"),
                      choice("select"),
                      choice("count"),
                      {"--words", "FILE", &flags->words, "Terms of a text, one a line, that are never split."},
                  }},
                 input.flags()},
      .streams = true,
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
