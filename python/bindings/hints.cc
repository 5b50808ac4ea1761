// Hints in Python's words.
#include <nlohmann/json.hpp>
#include "bindings.h"
#include "tamis/base/json.h"

namespace tamis::python {

std::string as_keyword(const Hint& hint) {
  const std::string keyword = hint.option == "type" ? "types" : hint.option == "pass" ? "passthrough" : hint.option;
  if (keyword == "keep_codes") return keyword + "=True";
  const auto quoted = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  if (!hint.column.empty()) return fmt::format("{}={{{}: {}}}", keyword, quoted(hint.column), quoted(hint.value));
  return keyword + '=' + (hint.value.empty() ? "" : quoted(hint.value));
}

}  // namespace tamis::python
