// The memory that fitting a plan will take, as far as a table's statistics tell. It is known before the first step is
// fitted, so that a table that cannot fit is refused at once. The costs are measured, with the copies that batches and
// the score make.
#pragma once

#include <string>
#include <vector>

#include "tamis/infer/table_statistics.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

inline constexpr double kLevelBytes = 100;  // In a map, besides its name.

// Each step of the plan adds to it in turn.
struct Footprint {
  struct Feature {
    const Field* field;
    const ColumnStatistics* statistics;
    double columns = 0;  // That it becomes.
    bool is_encoded = false;
  };

  // Something that does not shrink with the batches or the samples.
  struct Need {
    double bytes = 0;
    std::string what;
    Message remedy;
  };

  std::size_t rows = 0;           // Of the table, with those that have no target.
  std::vector<Feature> features;  // They point into the table, and are for the steps alone.
  double text_bytes = 0;          // The mean size of a row's free text.
  double lasting = 0;             // The bytes of the fitted steps, and of what is noted about each column.
  Need greatest;                  // Beside those, at any one time.
  bool may_cross_fit = false;

  double columns() const;
  double bytes() const { return lasting + greatest.bytes; }
  void add_need(Need need);
};

// About how many levels of a category are counted, and what that takes.
double tallied_levels(const ColumnStatistics& statistics);
double level_tally_bytes(const ColumnStatistics& statistics, std::size_t rows);

// " for 12 classes", if there are more than two.
std::string for_classes(const Training& training);

}  // namespace tamis
