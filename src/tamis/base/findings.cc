#include "tamis/base/findings.h"

namespace tamis {

std::string describe_finding(const Finding& finding, Wording wording) {
  return compose("{}{}{}{}", finding.column, finding.column.empty() ? "" : ": ", finding.text, undo_note(finding.undo))
      .worded(wording);
}

Message undo_note(const std::optional<Hint>& undo) { return undo ? compose(" (undo: {})", *undo) : Message(); }

}  // namespace tamis
