#include "tamis/base/finding_json.h"

#include <nlohmann/json.hpp>

namespace tamis {

Json finding_json(const Finding& finding, Wording wording) {
  Json json{{"topic", kTopicNames[static_cast<std::size_t>(finding.topic)]}};
  if (!finding.column.empty()) json["column"] = finding.column;
  json.update({{"count", finding.count}, {"text", finding.text.worded(wording)}});
  if (finding.step > 0) json["step"] = finding.step;
  if (finding.topic == Topic::unknown) json["word"] = finding.cause;
  if (finding.undo) json["flag"] = wording(*finding.undo);
  return json;
}

}  // namespace tamis
