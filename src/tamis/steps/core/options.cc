#include "tamis/steps/core/options.h"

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

void check_number(const Option& option, double number) {
  if (!std::isfinite(number) || (option.whole && number != std::floor(number)))
    fail("{} must be a {}number, not {}", option.name, option.whole ? "whole " : "", number);
  if (number < option.min) fail("{} must be at least {}, not {}", option.name, option.min, number);
  if (number > option.max) fail("{} must be at most {}, not {}", option.name, option.max, number);
}

bool is_list(const Value& value) { return value.index() >= Value(std::vector<std::string>()).index(); }

// Null if it is not text.
const std::string* method_of(std::span<const Option> declared, const Values& values) {
  const auto given = values.find("method");
  return std::get_if<std::string>(
      given == values.end() ? &std::ranges::find(declared, "method", &Option::name)->default_value : &given->second);
}

void check_method(std::span<const Option> declared, const Option& option, const Values& others) {
  if (takes_option(declared, option, others)) return;
  // A wrong method has its own error.
  const std::string* word = method_of(declared, others);
  if (word == nullptr || std::ranges::count(std::ranges::find(declared, "method", &Option::name)->choices, *word) == 0)
    return;
  fail("{} is for {}, not {}", option.name,
       option.methods.size() > 5 ? "other methods" : fmt::format("the method {}", fmt::join(option.methods, " or ")),
       *word);
}

}  // namespace

Value check_option(std::span<const Option> declared, std::string_view name, Value value, const Values& others) {
  constexpr std::array kTypes = {"true or false", "a number", "text", "a list of texts", "a list of numbers"};
  const auto option = std::ranges::find(declared, name, &Option::name);
  if (option == declared.end()) {
    std::vector<std::string> names;
    for (const Option& other : declared) names.push_back(other.name);
    fail("there is no option {}.{}", in_quotes(name), suggestion(name, names, "The options are"));
  }
  check_method(declared, *option, others);
  if (const auto* word = std::get_if<std::string>(&value); word != nullptr && is_list(option->default_value))
    value = std::vector{*word};
  const bool is_either = option->number_or_text && !std::holds_alternative<bool>(value) &&
                         is_list(value) == is_list(option->default_value);
  if (value.index() != option->default_value.index() && !is_either)
    fail("{} must be {}", name, kTypes[option->default_value.index()]);
  if (const auto* word = std::get_if<std::string>(&value)) check_choice(*option, *word);
  if (const auto* number = std::get_if<double>(&value)) check_number(*option, *number);
  if (const auto* words = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& word : *words) check_choice(*option, word);
  }
  if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
    for (const double number : *numbers) check_number(*option, number);
  }
  return value;
}

Options::Options(std::span<const Option> declared, const Values& given) : declared_(declared) {
  for (const auto& [name, value] : given)
    given_.emplace_hint(given_.end(), name, check_option(declared, name, value, given));
}

bool Options::has(std::string_view name) const { return std::ranges::count(declared_, name, &Option::name) > 0; }

const Value& Options::at(std::string_view name) const {
  const auto given = given_.find(name);
  return given != given_.end() ? given->second : std::ranges::find(declared_, name, &Option::name)->default_value;
}

bool Options::is_number(std::string_view name) const {
  return std::holds_alternative<double>(at(name)) || std::holds_alternative<std::vector<double>>(at(name));
}

std::vector<std::string> Options::words(std::string_view name) const {
  if (!is_number(name)) return is_list(at(name)) ? texts(name) : std::vector{text(name)};
  std::vector<std::string> spelt;
  for (const double value : is_list(at(name)) ? numbers(name) : std::vector{number(name)})
    spelt.push_back(fmt::format("{}", value + 0.0));
  return spelt;
}

bool takes_option(std::span<const Option> declared, const Option& option, const Values& values) {
  if (option.methods.empty()) return true;
  const std::string* method = method_of(declared, values);
  return method != nullptr && std::ranges::count(option.methods, *method) > 0;
}

Values resolve_options(std::span<const Option> declared, const Values& values) {
  Values resolved = values;
  for (const Option& option : declared) {
    if (takes_option(declared, option, values)) resolved.emplace(option.name, option.default_value);
  }
  return resolved;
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
    } else if (!value.empty() && std::ranges::all_of(value, &Json::is_number)) {
      values[name] = reader.numbers(name);
    } else if (std::ranges::all_of(value,
                                   [](const Json& item) { return item.is_number_integer() || item.is_string(); })) {
      std::vector<std::string> words;
      for (const Json& item : value) words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
      values[name] = std::move(words);
    } else {
      values[name] = reader.texts(name);
    }
  }
  return values;
}

}  // namespace tamis
