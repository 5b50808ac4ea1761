#include <nlohmann/json.hpp>

#include "command.h"
#include "tamis/base/json.h"
#include "tamis/export/sql.h"

namespace tamis::cli {
namespace {

struct Flags {
  std::string recipe;
  std::string dialect;
  std::string table;
};

void run(const Flags& flags, Session& session) {
  const std::string query = to_sql(Recipe::load(flags.recipe), flags.table, flags.dialect);
  session.print(session.wants_json() ? pretty_json(Json{{"sql", query}}) : query);
}

}  // namespace

Command export_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "export",
      .summary = "Print a recipe as one SELECT, which runs without Tamis.",
      .example = "tamis export prepared/recipe.json --to postgres --table new_houses",
      .groups = {{"OUTPUT",
                  {{"RECIPE", "", &flags->recipe, "The recipe.json that prep wrote.", true},
                   {"--to", "ENGINE", &flags->dialect,
                    "duckdb, postgres, sqlite or spark. For ONNX, call to_onnx in Python.", true},
                   {"--table", "NAME", &flags->table, "The table or view of typed rows, such as sales.houses.",
                    true}}}},
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
