#include "tamis/recipe/migration.h"

#include <nlohmann/json.hpp>

#include "tamis/steps/core/step_type.h"

namespace tamis {
namespace {

// These never change. A step's method comes first, since it says which of the others there can be.
constexpr std::string_view kFormat1Defaults = R"({
  "bin": {"method": "quantile"},
  "drop": {"method": "named"},
  "encode": {"method": "auto", "gap_words": "all"},
  "fill": {"method": "median", "group": "", "time": "", "time_of_day": "", "max_gap": ""},
  "merge": {"method": "pca"},
  "outliers": {"method": "clip"},
  "scale": {"method": "zscore"},
  "select": {"method": "auto"},
  "text": {"method": "tfidf", "pairs": true, "stem": true, "protect": [], "stop_words": [], "stop_lists": []}
})";

}  // namespace

void migrate_from_format_1(Field& field) {
  // It did not say which columns had thousands separators, and allowed them in all. It took 90+ for a word.
  field.thousands = field.marks_are_strays = field.kind == Kind::number;
  if (field.kind == Kind::date) field.first_year = 1969;
  // It took Parquet's INT96, which is in UTC, for nanoseconds without a zone.
  if (field.clock == Clock::local && field.nanoseconds) field.zone = "UTC";
}

Json migrate_step_from_format_1(Json entry) {
  JsonReader json(entry);
  const StepType& type = step_type(json.text("step"));
  Values options = values_from_json(json.any("options"));
  const Json defaults = parse_json(kFormat1Defaults).value(type.name, Json::object());
  for (const auto& [name, value] : defaults.items()) {
    const auto option = std::ranges::find(type.options, name, &Option::name);
    if (option != type.options.end() && takes_option(type.options, *option, options))
      options.merge(values_from_json({{name, value}}));
  }
  entry["options"] = to_json(options);
  return entry;
}

}  // namespace tamis
