// A step's options are declared once. Plans, recipes, help and Python all read that declaration.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tamis/base/json.h"

namespace tamis {

using Value = std::variant<bool, double, std::string, std::vector<std::string>, std::vector<double>>;
using Values = std::map<std::string, Value, std::less<>>;

struct Option {
  std::string name;
  Value default_value;  // Its type is the option's.
  std::string help;
  std::vector<std::string> choices;  // For text, or a list of texts, that cannot be just anything.
  std::vector<std::string> methods;  // Those that it is for, if not all.
  double min = -1e308;               // For numbers.
  double max = 1e308;
  bool whole = false;
  bool number_or_text = false;  // Either will do, or a list of either.
};

// Fails unless `name` is declared and `value` suits it. The message gives the nearest valid word.
// One text is taken for a list of one. The result is the value as it is kept.
Value check_option(std::span<const Option> declared, std::string_view name, Value value, const Values& others);

// A checked value for every declared option.
class Options {
 public:
  Options() = default;
  // `declared` must outlive it.
  Options(std::span<const Option> declared, const Values& given);

  bool flag(std::string_view name) const { return std::get<bool>(at(name)); }
  double number(std::string_view name) const { return std::get<double>(at(name)); }
  const std::string& text(std::string_view name) const { return std::get<std::string>(at(name)); }
  const std::vector<std::string>& texts(std::string_view name) const {
    return std::get<std::vector<std::string>>(at(name));
  }

  const std::vector<double>& numbers(std::string_view name) const { return std::get<std::vector<double>>(at(name)); }

  // For an option that takes numbers or text. `words` spells numbers as a category's levels are spelt.
  bool is_number(std::string_view name) const;
  std::vector<std::string> words(std::string_view name) const;

  bool has(std::string_view name) const;
  // Whether it has that option of text, and the text is not empty.
  bool names(std::string_view option) const { return has(option) && !text(option).empty(); }

 private:
  const Value& at(std::string_view name) const;

  std::span<const Option> declared_;
  Values given_;
};

// Checked values, with the default of every other option that their method takes.
Values resolve_options(std::span<const Option> declared, const Values& values);

// Whether the method that `values` name, or else the default one, takes an option.
bool takes_option(std::span<const Option> declared, const Option& option, const Values& values);

Json to_json(const Values& values);
Values values_from_json(const Json& json);

}  // namespace tamis
