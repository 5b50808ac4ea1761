#include "tamis/steps/core/choice.h"

#include <fnmatch.h>

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"

namespace tamis {
namespace {

// The names as the table or an earlier step spells them.
NameSet resolve(const Setup& setup, std::string_view option) {
  NameSet resolved;
  if (setup.options.texts(option).empty()) return resolved;
  std::vector<std::string> known = setup.training.names;
  NameSet seen(known.begin(), known.end());
  for (const Slot& slot : setup.input) {
    for (const std::string& name : {slot.name, slot.feature}) {
      if (seen.insert(name).second) known.push_back(name);
    }
  }
  const NameIndex index(known);
  for (const std::string& name : setup.options.texts(option)) {
    resolved.insert(known[find_column(name, index, known)]);
  }
  return resolved;
}

}  // namespace

std::vector<Option> choice_options() {
  const std::vector<std::string> none;
  return {{"columns", none, "Act on these columns, with their indicators and parts."},
          {"kinds", none, "Act on the columns of these kinds.", {kKindNames.begin(), kKindNames.end()}},
          {"pattern", "", "Act on the columns whose names match, as in \"sensor_*\"."},
          {"except", none, "Leave these columns alone."}};
}

bool names_columns(const Options& options) {
  return !options.texts("columns").empty() || !options.texts("kinds").empty() || !options.text("pattern").empty();
}

std::vector<std::size_t> chosen_columns(const Setup& setup, Suits (*suits)(const Options&, const Slot&)) {
  const NameSet named = resolve(setup, "columns");
  const NameSet excepted = resolve(setup, "except");
  const std::string& pattern = setup.options.text("pattern");
  const auto matches = [&](const std::string& name) {
    return !pattern.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  if (!pattern.empty() && std::ranges::none_of(setup.training.names, matches) &&
      std::ranges::none_of(setup.input, matches, &Slot::name) &&
      std::ranges::none_of(setup.input, matches, &Slot::feature)) {
    fail("the pattern {} matches no column", in_quotes(pattern));
  }
  const bool takes_all = !names_columns(setup.options);
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < setup.input.size(); ++j) {
    const Slot& slot = setup.input[j];
    if (excepted.contains(slot.name) || excepted.contains(slot.feature)) continue;
    const bool is_reserved = slot.role == Role::passed || j == setup.key_columns.time || j == setup.key_columns.group ||
                             j == setup.key_columns.time_of_day;
    const Suits fit = is_reserved ? Suits::no : suits(setup.options, slot);
    const bool is_named = named.contains(slot.name);
    if (is_named && fit == Suits::no) {
      fail("it cannot take {}, which is {}", in_quotes(slot.name),
           is_reserved            ? "passed through, or is the step's time or group"
           : slot.is_cross_fitted ? "made from the target"
                                  : fmt::format("of the kind {}", name_of(slot.kind)));
    }
    const bool is_wanted = takes_all || named.contains(slot.feature) || matches(slot.name) || matches(slot.feature) ||
                           std::ranges::count(setup.options.texts("kinds"), name_of(slot.kind)) > 0;
    if (is_named || (is_wanted && fit == Suits::yes)) positions.push_back(j);
  }
  return positions;
}

}  // namespace tamis
