#include "tamis/steps/core/column_learner.h"

namespace tamis {

FinishContext::FinishContext(const Setup& setup, Findings& findings)
    : training_(&setup.training), findings_(&findings) {
  for (const std::string& name : setup.training.names) names_.reserve(name);
  for (const Slot& slot : setup.input) {
    names_.reserve(slot.name);
    if (slot.role == Role::indicator) indicators_.insert(slot.name);
  }
}

std::string FinishContext::make_name(std::string_view suffix) {
  std::string name = slot_->name + '_';
  for (const char c : safe_name(suffix)) name += c == ' ' ? '_' : c;
  return names_.claim(name);
}

void FinishContext::note(Topic topic, std::size_t count, Message text, std::optional<Hint> undo, double value) {
  note({topic, "", count, std::move(text), std::move(undo), value});
}

void FinishContext::note(Finding finding) {
  finding.column = slot_->feature;
  findings_->push_back(std::move(finding));
}

}  // namespace tamis
