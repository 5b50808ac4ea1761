#include "tamis/recipe/recipe.h"

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/base/words.h"
#include "tamis/infer/indicators.h"
#include "tamis/infer/names.h"
#include "tamis/recipe/field_json.h"
#include "tamis/recipe/migration.h"

namespace tamis {
namespace {

void load_columns(JsonReader& json, Recipe& recipe) {
  Layout needed;
  std::unordered_set<std::string> names;
  for (const Json& entry : json.list("columns")) {
    within(fmt::format("column {}", names.size() + 1), [&] {
      JsonReader column(entry);
      const Field& field = recipe.schema.fields.emplace_back(load_field(column));
      if (column.flag("needed")) {
        needed.push_back(slot_of(field));
        for (const Field& indicator : indicator_fields(field)) needed.push_back(slot_of(indicator));
      }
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
  if (target.field.passed || !target.field.indicators.empty() ||
      target.field.kind > (target.classes.empty() ? Kind::number : Kind::identifier))
    fail("it has the wrong kind");
  return target;
}

void load_new_names(JsonReader& json, Chain& chain) {
  NewNames names;
  for (const Json& entry : json.list("renamed")) {
    JsonReader change(entry);
    names[change.text("name")] = change.text("to");
    change.finish();
  }
  chain.rename(std::move(names));
}

}  // namespace

Slot slot_of(const Field& field) {
  if (field.indicates != Mark::none) return {field.name, field.kind, field.source, Role::indicator};
  return {field.name, field.kind, field.name, field.passed ? Role::passed : Role::measure, field.clock};
}

std::vector<std::string> Recipe::selected_columns() const {
  std::vector<std::string> names = schema.names();
  NameSet sources;
  const NameSet* last = nullptr;
  for (const Slot& slot : chain.output()) {
    if (slot.role == Role::passed) continue;
    // Principal components share one long list.
    if (slot.sources == nullptr || std::exchange(last, slot.sources.get()) != slot.sources.get())
      sources.merge(slot.all_sources());
  }
  std::erase_if(names, [&](const std::string& name) { return !sources.contains(name); });
  return names;
}

void Recipe::make_names_safe() {
  std::vector<std::pair<std::string_view, std::string>> unsafe;
  for (const Slot& slot : chain.output()) {
    if (slot.kind > Kind::category || slot.role == Role::passed) continue;
    std::string rounded = slot.name;
    for (char& c : rounded) c = c == '[' || c == '{' ? '(' : c == ']' || c == '}' ? ')' : c;
    if (std::string safe = safe_name(rounded); safe != slot.name) unsafe.emplace_back(slot.name, std::move(safe));
  }
  NewNames names;
  if (!unsafe.empty()) {
    UniqueNames unique;
    for (const Slot& slot : chain.output()) unique.reserve(slot.name);
    if (target) unique.reserve(target->field.name);
    for (const auto& [name, safe] : unsafe) names[std::string(name)] = unique.claim(safe);
  }
  chain.rename(std::move(names));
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
  for (const FittedStep& fitted : chain.steps()) steps.push_back(fitted.save());
  json["columns"] = std::move(columns);
  json["steps"] = std::move(steps);
  for (const auto& [name, safe] : chain.renamed()) json["renamed"].push_back({{"name", name}, {"to", safe}});
  json["outputs"] = names_of(chain.output());
  return pretty_json(json);
}

Recipe Recipe::from_json(std::string_view text) {
  constexpr std::string_view kDamaged = "this is not a recipe that Tamis can read";
  const Json document = within(kDamaged, [&] { return parse_json(text); });
  const Json version = document.is_object() ? document.value("format_version", Json()) : Json();
  if (version.is_number_integer() && (version < 1 || version > kRecipeFormat)) {
    fail(
        "the recipe has format version {}, and Tamis {} reads versions 1 to {}. "
        "Use the Tamis that wrote it, or a later one",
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
      within(fmt::format("step {}", recipe.chain.steps().size() + 1),
             [&] { recipe.chain.append(FittedStep::load(version == 1 ? migrate_step_from_format_1(entry) : entry)); });
    }
    if (json.has("renamed")) load_new_names(json, recipe.chain);
    if (json.texts("outputs") != names_of(recipe.chain.output()))
      fail("its steps do not make the columns in \"outputs\"");
    json.finish();
    recipe.has_quoted_formulas = text.find(R"("=\")") != std::string_view::npos;
    if (version == 1) {
      std::ranges::for_each(recipe.schema.fields, migrate_from_format_1);
      if (recipe.target) migrate_from_format_1(recipe.target->field);
    }
    return recipe;
  });
}

Recipe Recipe::load(const std::filesystem::path& path) {
  return within(path.string(), [&] { return from_json(read_file(path, std::size_t{1} << 30U)); });
}

}  // namespace tamis
