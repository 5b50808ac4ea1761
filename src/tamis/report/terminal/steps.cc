#include "tamis/report/terminal/steps.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tamis/recipe/plan_file.h"
#include "tamis/report/terminal/screen.h"
#include "tamis/steps/core/choice.h"

namespace tamis {
namespace {

void add_options(Page& page, std::span<const Option> options) {
  for (const Option& option : options) {
    page.lines(std::array{fmt::format("{} = {}", option.name, toml_of(option.default_value))});
    std::string text = option.help;
    if (option.choices.size() > 1) text += fmt::format(" Choices: {}.", fmt::join(option.choices, ", "));
    if (!option.methods.empty()) text += fmt::format(" For {}.", fmt::join(option.methods, ", "));
    page.paragraph(text, 4);
  }
}

}  // namespace

std::string steps_summary(std::span<const StepType> types, std::size_t width) {
  const std::vector<Option> shared = choice_options();
  Page page(width);
  for (const StepType& type : types) {
    page.section(type.name);
    page.paragraph(type.summary);
    add_options(page, std::span(type.options).first(type.options.size() - shared.size()));
    page.blank_line();
  }
  page.section("any step");
  page.paragraph("Acts on every column that suits it, unless these choose some.");
  add_options(page, shared);
  return page.text();
}

std::string steps_json(std::span<const StepType> types) {
  Json steps = Json::array();
  for (const StepType& type : types) {
    Json options = Json::array();
    for (const Option& option : type.options) {
      options.push_back({{"name", option.name},
                         {"default", to_json({{"", option.default_value}})[""]},
                         {"help", option.help},
                         {"choices", option.choices},
                         {"methods", option.methods}});
    }
    steps.push_back({{"name", type.name}, {"summary", type.summary}, {"options", std::move(options)}});
  }
  return pretty_json(steps);
}

}  // namespace tamis
