#include "tamis/recipe/plan_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/base/words.h"
#include "tamis/recipe/settings.h"
#include "tamis/recipe/target.h"
#include "tamis/recipe/toml.h"
#include "tamis/steps/core/step_type.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kLongestPlan = std::size_t{16} << 20U;
constexpr std::size_t kDeepest = 32;

// The parser bounds nested values, but not a key such as a.a.a…, which it frees by recursion.
void check_depth(std::string_view text) {
  std::size_t dots = 0;
  std::size_t line = 1;
  char closing = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n') ++line;
    if (closing != '\0' && c != '\n') {
      i += c == '\\' && closing == '"' ? 1 : 0;
      if (c == closing) closing = '\0';
      continue;
    }
    closing = c == '"' || c == '\'' ? c : c == '#' ? '\n' : '\0';
    dots = c == ',' || c == '\n' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > kDeepest) fail("line {} is nested more than {} levels deep", line, kDeepest);
  }
}

template <class Work>
decltype(auto) at(const toml::node& node, const Work& work) {
  return within(fmt::format("line {}", node.source().begin.line), work);
}

double number_of(const toml::node& node) {
  return node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
}

Value value_of(const toml::node& node, std::string_view key) {
  if (node.is_boolean()) return node.as_boolean()->get();
  if (node.is_number()) return number_of(node);
  if (node.is_string()) return node.as_string()->get();
  if (!node.is_array()) fail("{} must be a number, text in quotes, true, false or a list", key);
  std::vector<double> numbers;
  Names words;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_number() && !item.is_string()) fail("the list {} may hold only numbers, and text in quotes", key);
    if (item.is_number()) numbers.push_back(number_of(item));
    words.push_back(item.is_string() ? item.as_string()->get() : fmt::format("{}", numbers.back()));
  }
  return !numbers.empty() && numbers.size() == words.size() ? Value(numbers) : Value(words);
}

void read_setting(const toml::node& node, const std::string& key, std::optional<std::uint64_t>& seed) {
  const std::string digits =
      node.is_integer() ? std::to_string(node.as_integer()->get()) : node.value_or(std::string("-"));
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, seed.emplace());
  if (result.ptr != end || result.ec != std::errc()) fail("{} must be a whole number from 0", key);
}

void read_setting(const toml::node& node, const std::string& key, std::optional<double>& number) {
  if (!node.is_number()) fail("{} must be a number", key);
  number = number_of(node);
}

template <class Place>
void read_setting(const toml::node& node, const std::string& key, Place& place) {
  Option option{.name = key, .default_value = "", .number_or_text = key == "missing" || key == "first_year"};
  if constexpr (!std::is_same_v<Place, std::optional<std::string>>) option.default_value = Place();
  if (key == "task") option.choices = {kTaskNames.begin(), kTaskNames.end()};
  const Options checked({&option, 1}, {{key, value_of(node, key)}});
  if constexpr (std::is_same_v<Place, bool>) {
    place = checked.flag(key);
  } else if constexpr (std::is_same_v<Place, Names>) {
    place = checked.words(key);
  } else {
    place = checked.text(key);
  }
}

PlanStep read_step(const toml::table& table) {
  const toml::node* name = table.get("name");
  if (name == nullptr || !name->is_string()) at(table, [] { fail("a step needs a name, as in name = \"fill\""); });
  const StepType& type = at(*name, [&]() -> const StepType& { return step_type(name->as_string()->get()); });
  PlanStep step{.name = type.name, .line = table.source().begin.line};
  const auto read = [&](const std::string& key, const toml::node& node) {
    step.options[key] = at(node, [&] { return check_option(type.options, key, value_of(node, key), step.options); });
  };
  // The method says which other options there can be.
  if (const toml::node* method = table.get("method")) read("method", *method);
  for (const auto& [key, node] : table) {
    if (key != "name") read(std::string(key), node);
  }
  at(table, [&] { type.checked(step.options); });
  return step;
}

void read_entry(const std::string& key, const toml::node& node, Settings& settings) {
  Names keys = {"format_version", "step"};
  for (const Setting& setting : declared(settings)) {
    keys.push_back(setting.key);
    if (setting.key == key) std::visit([&](auto* place) { read_setting(node, key, *place); }, setting.place);
  }
  if (std::ranges::count(keys, key) == 0)
    fail("there is no setting {}.{}", in_quotes(key), suggestion(key, keys, "The settings are"));
  if (key == "step" && !node.is_array_of_tables()) fail("each step starts with the line [[step]], in double brackets");
  try {
    parse_typing(settings.typing);
  } catch (const Error& error) {
    fail("{}", error.message());
  }
}

std::string toml_text(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string seal_of(std::string_view text) {
  return fmt::format("\n# Checksum, to tell an edited plan: {:016x}\n", hash_text(text));
}

std::string step_text(const PlanStep& step) {
  const StepType& type = step_type(step.name);
  std::string text = fmt::format("\n# {}\n[[step]]\nname = {}\n", type.summary, toml_text(step.name));
  for (const Option& option : type.options) {
    const auto given = step.options.find(option.name);
    if (given == step.options.end()) continue;
    text += fmt::format("{} = {}  # {}\n", option.name, toml_of(given->second),
                        option.choices.size() > 1 ? fmt::format("{}", fmt::join(option.choices, ", ")) : option.help);
  }
  for (const std::string& remark : step.remarks) text += fmt::format("# {}\n", remark);
  return text;
}

}  // namespace

std::string toml_of(const Value& value) {
  const auto number = [](double one) { return fmt::format("{}", one); };
  const auto list = [](const auto& items, const auto& spell) {
    Names spelt;
    std::ranges::transform(items, std::back_inserter(spelt), spell);
    return fmt::format("[{}]", fmt::join(spelt, ", "));
  };
  return std::visit(Overload{[](bool flag) { return fmt::format("{}", flag); }, number,
                             [](const std::string& text) { return toml_text(text); },
                             [&](const Names& texts) { return list(texts, toml_text); },
                             [&](const std::vector<double>& numbers) { return list(numbers, number); }},
                    value);
}

Plan parse_plan(std::string_view text) {
  check_depth(text);
  toml::table document;
  try {
    document = toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail("line {} is not valid TOML, which is UTF-8 with text in straight quotes. {}", error.source().begin.line,
         printable(error.description()));
  }
  // Each format so far only adds settings and options.
  if (const int version = document["format_version"].value_or(0);
      document["format_version"] && (version < 1 || version > kPlanFormat)) {
    fail(
        "the plan's format_version is not from 1 to {}, which Tamis {} reads. Use the Tamis that wrote it, or a later "
        "one",
        kPlanFormat, TAMIS_VERSION);
  }
  Plan plan;
  for (const auto& [key, node] : document) at(node, [&] { read_entry(std::string(key), node, plan.settings); });
  if (!document["step"]) fail("the plan has no steps. Each starts with the line [[step]]");
  for (const toml::node& step : *document["step"].as_array()) plan.steps.push_back(read_step(*step.as_table()));
  return plan;
}

Plan load_plan(const std::filesystem::path& path) {
  return within(path.string(), [&] { return parse_plan(read_file(path, kLongestPlan)); });
}

std::string sealed_plan_text(const Plan& plan) {
  const std::string text = plan_text(plan);
  return text + seal_of(text);
}

bool is_edited(std::string_view text) {
  return !text.ends_with(seal_of(text.substr(0, text.size() - std::min(text.size(), seal_of("").size()))));
}

std::string plan_text(const Plan& plan) {
  std::string text = fmt::format(
      "# Edit this plan, and fit it again with `tamis prep FILE --plan plan.toml`.\n"
      "# Steps run in order. `tamis steps` lists them all, with their options.\nformat_version = {}\n",
      kPlanFormat);
  const Overload spell{
      // TOML's integers are signed.
      [](std::optional<std::uint64_t>* seed) {
        return std::in_range<std::int64_t>(**seed) ? std::to_string(**seed) : toml_text(std::to_string(**seed));
      },
      []<class T>(std::optional<T>* value) { return toml_of(**value); }, [](auto* value) { return toml_of(*value); }};
  for (Settings settings = plan.settings; const Setting& setting : declared(settings)) {
    if (setting.is_given()) text += fmt::format("{} = {}\n", setting.key, std::visit(spell, setting.place));
  }
  for (const PlanStep& step : plan.steps) text += step_text(step);
  return text;
}

}  // namespace tamis
