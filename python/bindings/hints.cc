// Hints in Python's words.
#include <nlohmann/json.hpp>
#include "bindings.h"
#include "tamis/base/json.h"
#include "tamis/recipe/settings.h"

namespace tamis::python {

std::string as_keyword(const Hint& hint) {
  Settings settings;
  const std::vector<Setting> all = declared(settings);
  const auto setting = std::ranges::find(all, hint.option, &Setting::option);
  const std::string& keyword = setting == all.end() ? hint.option : setting->keyword;
  if (setting != all.end() && std::holds_alternative<bool*>(setting->place)) return keyword + "=True";
  const auto quoted = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  if (!hint.column.empty()) return fmt::format("{}={{{}: {}}}", keyword, quoted(hint.column), quoted(hint.value));
  return keyword + '=' + (hint.value.empty() ? "" : quoted(hint.value));
}

}  // namespace tamis::python
