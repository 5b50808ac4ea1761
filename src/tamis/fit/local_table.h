#pragma once

#include <memory>
#include <optional>

#include "tamis/fit/fit_plan.h"
#include "tamis/fit/held_rows.h"

namespace tamis {

// A source on this machine. Its rows are held if they fit `memory`. Otherwise it is read again for each pass, and must
// outlive this.
class LocalTable final : public TrainingTable {
 public:
  LocalTable(Source& source, std::size_t memory) : source_(&source), memory_(memory) {}

  const std::vector<std::string>& names() const override { return source_->names(); }
  Table read(const TypingOptions& typing, const StatisticsRequest& request, const Job& job) override;
  std::unique_ptr<PassExecutor> open(Table table, const Footprint& footprint, FitState& state, const Job& job) override;

  // Every row, as `TrainingRowBuilder::with_labels` gives it. It serves from `open` until `finish`.
  Source& labelled_rows() { return *labelled_; }

  // The training rows after the first `steps` of the chain that was fitted, before it is pruned. They may be
  // unlabelled.
  std::unique_ptr<Source> rows_after(const Chain& chain, std::size_t steps, const Job& job);

  // After the fit: finds the rows that stay, and lets go of the columns that the recipe does not need.
  void finish(FitState& state, const Job& job);

  // Null unless the rows are held.
  const HeldRows* held() const { return held_ ? &*held_ : nullptr; }

  // The training rows after the last step, with the target. Or else all the rows without it, which must be held.
  std::unique_ptr<Source> prepared_rows(const FitState& state, bool all_rows) const;

 private:
  Source* source_;
  std::size_t memory_;
  std::optional<HeldRows> held_;
  std::unique_ptr<Source> typed_;  // Of rows that are not held.
  std::shared_ptr<Spill> spill_;
  std::unique_ptr<Source> labelled_;
  std::unique_ptr<Source> training_;
  WindowCarries carries_;
};

}  // namespace tamis
