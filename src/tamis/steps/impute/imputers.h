// The rules that impute gaps.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/drift.h"

namespace tamis {

// What every imputer has.
struct GapRecord {
  std::string indicator;  // The name of a column that marks the gaps, or nothing.
  DriftBaseline share;
};

// Reals, or levels. The first value is for any row, and the others for the rows of each of `groups`.
struct FillValues {
  std::vector<std::string> groups;
  std::vector<double> numbers;
  std::vector<std::string> levels;
};

std::unique_ptr<Rule> make_value_imputer(FillValues values, GapRecord record);

bool fills_from_neighbours(const Options& options);
// A `max_gap` that is neither rows nor a duration is an error.
LongestGap longest_gap(const Options& options);
std::unique_ptr<Rule> make_neighbour_imputer(const Options& options, GapRecord record);

std::unique_ptr<Rule> load_imputer(const Options& options, JsonReader& entry);

}  // namespace tamis
