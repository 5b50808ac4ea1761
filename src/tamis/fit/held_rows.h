// The training table where it is held in memory.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tamis/fit/training_setup.h"

namespace tamis {

struct HeldRows {
  Batch rows;     // Every row, with its labels. In the end it has only the columns that the recipe needs.
  Column target;  // As it was read.
  std::vector<std::uint32_t> training_rows;  // Those that have a target, and that no step dropped. Empty may mean all.
  std::optional<Batch> finished;             // Those rows after the last step, if one has a window.

  void find_training_rows(const FitState& state, const Job& job);
  void keep_needed_columns(const FitState& state);

  // Names beyond the recipe's outputs are the builder's last ones. Both this and the state must outlive the result.
  std::unique_ptr<Source> prepared(const FitState& state, std::vector<std::string> names, bool all_rows) const;
};

// Gives prepared identifiers as applying does, though they may be numbers in training rows.
void spell_identifiers(Batch& batch, const Layout& layout);

}  // namespace tamis
