#include "tamis/recipe/field_json.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 2> kDecimals = {".", ","};

void save_number(const Field& field, Json& json) {
  if (field.decimal != '.') json["decimal"] = ",";
  if (field.thousands) json["thousands"] = true;
  if (!field.unit.empty()) json["unit"] = field.unit;
  if (!field.multiples.empty()) json["multiples"] = field.multiples;
  if (field.magnitudes) json["magnitudes"] = {field.magnitudes->min, field.magnitudes->max};
  if (field.duration != DurationForm::none)
    json["duration"] = kDurationFormNames[static_cast<std::size_t>(field.duration)];
  if (field.takes_ranges) json["ranges"] = true;
  if (field.takes_flags) json["flags"] = true;
  if (field.marks_are_strays) json["marks_are_strays"] = true;
  for (const MarkIndicator& indicator : field.indicators)
    json["indicators"].push_back(
        {{"mark", kMarkNames[static_cast<std::size_t>(indicator.mark)]}, {"name", indicator.name}});
}

void load_number(JsonReader& json, Field& field) {
  if (json.has("decimal")) field.decimal = kDecimals[json.choice("decimal", kDecimals)][0];
  if (json.has("thousands")) field.thousands = json.flag("thousands");
  if (json.has("unit")) field.unit = json.text("unit");
  if (json.has("multiples")) field.multiples = json.texts("multiples");
  if (json.has("magnitudes")) {
    const std::vector<double> ends = json.numbers("magnitudes");
    if (ends.size() != 2) fail("\"magnitudes\" must be two numbers");
    field.magnitudes = {ends[0], ends[1]};
  }
  if (json.has("duration")) field.duration = static_cast<DurationForm>(json.choice("duration", kDurationFormNames));
  if (json.has("ranges")) field.takes_ranges = json.flag("ranges");
  if (json.has("flags")) field.takes_flags = json.flag("flags");
  if (json.has("marks_are_strays")) field.marks_are_strays = json.flag("marks_are_strays");
  if (field.kind != Kind::number || !json.has("indicators")) return;
  for (const Json& entry : json.list("indicators")) {
    JsonReader indicator(entry);
    const auto mark = static_cast<Mark>(1 + indicator.choice("mark", std::span(kMarkNames).subspan(1)));
    field.indicators.push_back({mark, indicator.text("name")});
    indicator.finish();
  }
}

void load_first_year(JsonReader& json, Field& field) {
  const double year = json.has("first_year") ? json.number("first_year") : kUsualFirstYear;
  if (year < 1000 || year > 9900) fail("\"first_year\" must be a year");
  field.first_year = static_cast<int>(year);
}

}  // namespace

Json save_field(const Field& field) {
  Json json{{"name", field.name}, {"kind", name_of(field.kind)}};
  save_number(field, json);
  if (field.kind == Kind::date) {
    json["clock"] = kClockNames[static_cast<std::size_t>(field.clock)];
    if (field.date_order != DateOrder::unknown)
      json["date_order"] = kDateOrderNames[static_cast<std::size_t>(field.date_order)];

    if (field.first_year != kUsualFirstYear) json["first_year"] = field.first_year;
    if (field.nanoseconds) json["nanoseconds"] = true;
    if (!field.zone.empty()) json["zone"] = field.zone;
    if (field.local_time != LocalTime::none)
      json["local_time"] = kLocalTimeNames[static_cast<std::size_t>(field.local_time)];
  }
  if (!field.date_format.empty()) json["date_format"] = field.date_format;
  if (!field.missing.empty()) json["missing"] = field.missing;
  if (!field.sentinels.empty()) json["gap_codes"] = field.sentinels;
  if (field.was_numbers) json["was_numbers"] = true;
  if (field.passed) json["passed"] = true;
  if (!field.stray_forms.empty()) json["stray_forms"] = field.stray_forms;
  return json;
}

Field load_field(JsonReader& json) {
  Field field{.name = json.text("name"), .kind = static_cast<Kind>(json.choice("kind", kKindNames))};
  load_number(json, field);
  if (field.kind == Kind::date) field.clock = static_cast<Clock>(json.choice("clock", kClockNames));
  if (json.has("date_order")) field.date_order = static_cast<DateOrder>(json.choice("date_order", kDateOrderNames));
  if (json.has("nanoseconds")) field.nanoseconds = json.flag("nanoseconds");
  if (field.kind == Kind::date && json.has("zone")) {
    field.zone = json.text("zone");
    field.dates_are_in_zone = true;
  }
  if (json.has("local_time")) field.local_time = static_cast<LocalTime>(json.choice("local_time", kLocalTimeNames));
  if (json.has("date_format")) field.date_format = json.text("date_format");
  if (field.kind == Kind::date) load_first_year(json, field);
  if (json.has("missing")) field.missing = json.texts("missing");
  if ((field.kind == Kind::number || field.kind == Kind::date) && json.has("gap_codes"))
    field.sentinels = json.numbers("gap_codes");
  if (json.has("was_numbers")) field.was_numbers = json.flag("was_numbers");
  if (json.has("passed")) field.passed = json.flag("passed");
  if (json.has("stray_forms")) field.stray_forms = json.texts("stray_forms");
  return field;
}

}  // namespace tamis
