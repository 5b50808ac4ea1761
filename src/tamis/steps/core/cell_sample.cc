#include "tamis/steps/core/cell_sample.h"

#include <algorithm>

#include "tamis/infer/name_meaning.h"
#include "tamis/infer/personal.h"

namespace tamis {

void CellSample::update(const Column& column, const Batch& batch) {
  const Levels levels = to_levels(take(column, setup_->samples->rows(sampler_, batch)));
  const std::vector<std::size_t> counts = count_levels(levels);
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::string_view name = levels.names[code];
    if (counts[code] == 0 || name.empty()) continue;
    rows_ += counts[code];
    if (name.size() <= kLongest) cells_[std::string(name)] += counts[code];
  }
}

void CellSample::merge(const CellSample& later) {
  rows_ += later.rows_;
  for (const auto& [cell, count] : later.cells_) cells_[cell] += count;
}

bool CellSample::may_be_split(const Slot& slot, const Training& training) const {
  constexpr std::size_t kFewLevels = 20;
  if (cells_.size() <= kFewLevels || training.typed.contains(slot.feature) || NameMeaning(slot.name).is_person)
    return false;
  const auto named =
      std::ranges::count_if(cells_, [](const auto& entry) { return form_of(entry.first) != CellForm::other; });
  return 10 * named < std::ssize(cells_);
}

}  // namespace tamis
