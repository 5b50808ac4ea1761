#include "tamis/report/made_columns.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// From its entry in the recipe.
std::string describe(const Json& entry) {
  const std::string source = entry.value("column", entry.value("target", ""));
  if (entry.contains("lag")) return fmt::format("{}, {} earlier", source, entry.value("lag", ""));
  if (entry.contains("statistic"))
    return fmt::format("the rolling {} of {}, over {}", entry.value("statistic", ""), source, entry.value("size", ""));
  if (entry.contains("pattern"))
    return fmt::format("a {} inside the cells of {}", entry.value("kind", "") == "number" ? "number" : "word", source);
  if (entry.contains("group")) return "a statistic of the rows with the same " + entry.value("group", "");
  const std::string formula = entry.value("formula", "");
  if (!entry.contains("levels"))
    return std::string(trim(
        std::string_view(formula).substr(formula.find('=', formula.starts_with('"') ? formula.find('"', 1) : 0) + 1)));
  const std::vector<std::string> inputs = entry.value("inputs", std::vector<std::string>());
  return fmt::format("the mean target by {}", fmt::join(inputs, " and "));
}

}  // namespace

std::map<std::string, std::string> describe_made_columns(const Chain& chain) {
  std::map<std::string, std::string> descriptions;
  for (const FittedStep& fitted : chain.steps()) {
    Json saved = Json::object();
    fitted.step->save(saved);
    for (const Json& entry : saved["columns"]) {
      const auto has = [&](const char* key) { return entry.contains(key); };
      if (std::ranges::any_of(std::array{"lag", "statistic", "pattern", "group", "formula"}, has))
        descriptions.try_emplace(entry["name"], describe(entry));
    }
  }
  return descriptions;
}

}  // namespace tamis
