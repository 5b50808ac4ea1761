// A plan's settings and the choices for the automatic plan, declared once. Plan files, the command line and Python all
// read this.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tamis/recipe/plan.h"

namespace tamis {

// Whether a list has items such as "column=value", which Python gives as a dict.
enum class ByColumn : std::uint8_t { never, sometimes, always };

struct Setting {
  using Place = std::variant<bool*, std::optional<double>*, std::optional<std::uint64_t>*, std::optional<std::string>*,
                             std::vector<std::string>*>;

  std::string option;  // As a hint has it.
  Place place;
  std::string value;  // What help calls its value. Empty for a switch.
  std::string help;
  ByColumn by_column = ByColumn::never;
  std::string key = option;   // In a plan file.
  std::string keyword = key;  // In Python.

  bool is_given() const;
};

// Each points into the argument. Settings come in the order that a plan file has them.
std::vector<Setting> declared(Settings& settings);
std::vector<Setting> declared(PlanChoices& choices);

// The declaration of a setting or a choice.
Setting find_setting(Settings& settings, std::string_view option);
Setting find_setting(PlanChoices& choices, std::string_view option);

// The choices that the automatic plan makes unless it is given others.
PlanChoices usual_choices(const std::string& preset = "any");

// What `PlanChoices::fill` can be.
std::vector<std::string> fill_choices();

}  // namespace tamis
