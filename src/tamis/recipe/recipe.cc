#include "tamis/recipe/recipe.h"

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 2> kDecimals = {".", ","};

Json save_field(const Field& field) {
  Json json{{"name", field.name}, {"kind", name_of(field.kind)}};
  if (field.decimal != '.') json["decimal"] = ",";
  if (field.thousands) json["thousands"] = true;
  if (!field.unit.empty()) json["unit"] = field.unit;
  if (field.magnitudes) json["magnitudes"] = {field.magnitudes->min, field.magnitudes->max};
  if (field.kind == Kind::date) {
    json["clock"] = kClockNames[static_cast<std::size_t>(field.clock)];
    if (field.date_order != DateOrder::unknown)
      json["date_order"] = kDateOrderNames[static_cast<std::size_t>(field.date_order)];
    if (field.nanoseconds) json["nanoseconds"] = true;
    if (!field.zone.empty()) json["zone"] = field.zone;
  }
  if (!field.gap_codes.empty()) json["gap_codes"] = field.gap_codes;
  if (field.was_numbers) json["was_numbers"] = true;
  if (field.passed) json["passed"] = true;
  if (!field.stray_forms.empty()) json["stray_forms"] = field.stray_forms;
  return json;
}

Field load_field(JsonReader& json) {
  Field field{.name = json.text("name"), .kind = static_cast<Kind>(json.choice("kind", kKindNames))};
  if (json.has("decimal")) field.decimal = kDecimals[json.choice("decimal", kDecimals)][0];
  if (json.has("thousands")) field.thousands = json.flag("thousands");
  if (json.has("unit")) field.unit = json.text("unit");
  if (json.has("magnitudes")) {
    const std::vector<double> ends = json.numbers("magnitudes");
    if (ends.size() != 2) fail("\"magnitudes\" must be two numbers");
    field.magnitudes = {ends[0], ends[1]};
  }
  if (field.kind == Kind::date) field.clock = static_cast<Clock>(json.choice("clock", kClockNames));
  if (json.has("date_order")) field.date_order = static_cast<DateOrder>(json.choice("date_order", kDateOrderNames));
  if (json.has("nanoseconds")) field.nanoseconds = json.flag("nanoseconds");
  if (field.kind == Kind::date && json.has("zone")) {
    field.zone = json.text("zone");
    field.dates_are_in_zone = true;
  }
  if (field.kind == Kind::number && json.has("gap_codes")) field.gap_codes = json.numbers("gap_codes");
  if (json.has("was_numbers")) field.was_numbers = json.flag("was_numbers");
  if (json.has("passed")) field.passed = json.flag("passed");
  if (json.has("stray_forms")) field.stray_forms = json.texts("stray_forms");
  return field;
}

void load_columns(JsonReader& json, Recipe& recipe) {
  Layout needed;
  std::unordered_set<std::string> names;
  for (const Json& entry : json.list("columns")) {
    within(fmt::format("column {}", names.size() + 1), [&] {
      JsonReader column(entry);
      const Field& field = recipe.schema.fields.emplace_back(load_field(column));
      if (column.flag("needed")) needed.push_back(slot_of(field));
      column.finish();
      if (!names.insert(field.name).second) fail("{} is listed twice", in_quotes(field.name));
    });
  }
  recipe.chain = Chain(std::move(needed));
}

Target load_target(const Json& entry) {
  JsonReader json(entry);
  Target target{.field = load_field(json)};
  if (json.has("classes")) target.classes = json.texts("classes");
  json.finish();
  if (target.field.passed || target.field.kind > (target.classes.empty() ? Kind::number : Kind::identifier))
    fail("it has the wrong kind");
  return target;
}

void load_step(const Json& entry, Chain& chain) {
  JsonReader json(entry);
  const StepType& type = step_type(json.text("step"));
  PlanStep planned{type.name, values_from_json(json.any("options"))};
  std::unique_ptr<Step> step = type.load(type.checked(planned.options), json);
  json.finish();
  chain.append({std::move(planned), std::move(step)});
}

// Format 1 did not say which columns had thousands separators, and allowed them in all.
void migrate_from_format_1(Recipe& recipe) {
  // It took Parquet's INT96, which is in UTC, for nanoseconds without a zone.
  for (Field& field : recipe.schema.fields) {
    if (field.clock == Clock::local && field.nanoseconds) field.zone = "UTC";
  }
  for (Field& field : recipe.schema.fields) field.thousands = field.kind == Kind::number;
  if (recipe.target) recipe.target->field.thousands = recipe.target->field.kind == Kind::number;
}

}  // namespace

Slot slot_of(const Field& field) {
  return {field.name, field.kind, field.name, field.passed ? Role::passed : Role::measure, field.clock};
}

std::vector<std::string> Recipe::selected_columns() const {
  std::vector<std::string> names = schema.names();
  const std::set<std::string> own(names.begin(), names.end());
  std::set<std::string> sources;
  for (const Slot& slot : chain.output()) {
    if (slot.role != Role::passed) sources.insert(slot.source);
    if (!own.contains(slot.source)) slot.add_sources(sources);
  }
  std::erase_if(names, [&](const std::string& name) { return !sources.contains(name); });
  return names;
}

std::string Recipe::to_json() const {
  std::unordered_set<std::string> needed;
  for (const Slot& slot : chain.input()) needed.insert(slot.name);
  Json json{{"format_version", kRecipeFormat}, {"target", nullptr}, {"missing", schema.missing}};
  if (target) {
    json["target"] = save_field(target->field);
    if (!target->classes.empty()) json["target"]["classes"] = target->classes;
  }
  Json columns = Json::array();
  for (const Field& field : schema.fields)
    columns.emplace_back(save_field(field))["needed"] = needed.contains(field.name);
  Json steps = Json::array();
  for (const FittedStep& fitted : chain.steps()) {
    fitted.step->save(
        steps.emplace_back(Json{{"step", fitted.planned.name}, {"options", tamis::to_json(fitted.planned.options)}}));
  }
  json["columns"] = std::move(columns);
  json["steps"] = std::move(steps);
  json["outputs"] = names_of(chain.output());
  return pretty_json(json);
}

Recipe Recipe::from_json(std::string_view text) {
  constexpr std::string_view kDamaged = "this is not a recipe that Tamis can read";
  const Json document = within(kDamaged, [&] { return parse_json(text); });
  const Json version = document.is_object() ? document.value("format_version", Json()) : Json();
  if (version.is_number_integer() && (version < 1 || version > kRecipeFormat)) {
    fail(
        "the recipe has format version {}, and Tamis {} reads versions 1 to {}. Use the Tamis that wrote it, or a "
        "later "
        "one",
        version.dump(), TAMIS_VERSION, kRecipeFormat);
  }
  return within(kDamaged, [&] {
    JsonReader json(document);
    if (!json.any("format_version").is_number_integer()) fail("\"format_version\" must be a whole number");
    Recipe recipe{.schema = {.missing = json.texts("missing")}};
    if (const Json& entry = json.any("target"); !entry.is_null())
      recipe.target = within("target", [&] { return load_target(entry); });
    load_columns(json, recipe);
    for (const Json& entry : json.list("steps")) {
      within(fmt::format("step {}", recipe.chain.steps().size() + 1), [&] { load_step(entry, recipe.chain); });
    }
    if (json.texts("outputs") != names_of(recipe.chain.output()))
      fail("its steps do not make the columns in \"outputs\"");
    json.finish();
    if (version == 1) migrate_from_format_1(recipe);
    return recipe;
  });
}

Recipe Recipe::load(const std::filesystem::path& path) {
  return within(path.string(), [&] { return from_json(read_file(path, std::size_t{1} << 30U)); });
}

}  // namespace tamis
