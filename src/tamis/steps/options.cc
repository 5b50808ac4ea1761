#include "tamis/steps/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

void check_choice(const Option& option, const std::string& word) {
  if (option.choices.empty() || std::ranges::find(option.choices, word) != option.choices.end()) return;
  fail("{} cannot be {}.{}", option.name, in_quotes(word), suggestion(word, option.choices, "It can be"));
}

}  // namespace

void check_option(std::span<const Option> declared, std::string_view name, const Value& value) {
  constexpr std::array kTypes = {"true or false", "a number", "text", "a list of texts", "a list of numbers"};
  const auto option = std::ranges::find(declared, name, &Option::name);
  if (option == declared.end()) {
    std::vector<std::string> names;
    for (const Option& other : declared) names.push_back(other.name);
    fail("there is no option {}.{}", in_quotes(name), suggestion(name, names, "The options are"));
  }
  if (value.index() != option->fallback.index()) fail("{} must be {}", name, kTypes[option->fallback.index()]);
  if (const auto* word = std::get_if<std::string>(&value)) check_choice(*option, *word);
  if (const auto* words = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& word : *words) check_choice(*option, word);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    if (std::isnan(*number)) fail("{} must be a number", name);
    if (*number < option->least) fail("{} must be at least {}, not {}", name, option->least, *number);
    if (*number > option->most) fail("{} must be at most {}, not {}", name, option->most, *number);
  }
}

Options::Options(std::span<const Option> declared, const Values& given) : values_(given) {
  for (const auto& [name, value] : given) check_option(declared, name, value);
  for (const Option& option : declared) values_.emplace(option.name, option.fallback);
}

Json to_json(const Values& values) {
  Json json = Json::object();
  for (const auto& entry : values) std::visit([&](const auto& value) { json[entry.first] = value; }, entry.second);
  return json;
}

Values values_from_json(const Json& json) {
  JsonReader reader(json);
  Values values;
  for (const auto& [name, value] : json.items()) {
    if (value.is_boolean()) {
      values[name] = reader.flag(name);
    } else if (value.is_number()) {
      values[name] = reader.number(name);
    } else if (!value.is_array()) {
      values[name] = reader.text(name);
    } else if (!value.empty() && value[0].is_number()) {
      values[name] = reader.numbers(name);
    } else {
      values[name] = reader.texts(name);
    }
  }
  return values;
}

}  // namespace tamis
