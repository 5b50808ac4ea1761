// Trees of other libraries, turned into ours so that they send every row the same way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

enum class Comparison : std::uint8_t {
  at_most,        // LightGBM, and scikit-learn's histogram boosting.
  float_at_most,  // scikit-learn's trees round a value to single precision first.
  float_below,    // So does XGBoost, which goes left only below the threshold.
};

// Node 0 is the root. A leaf has a negative `left`.
struct ForeignTree {
  std::vector<std::int64_t> left, right, features;
  std::vector<double> thresholds;
  std::vector<std::uint8_t> gaps_go_left;
  std::vector<double> covers;
  std::vector<double> values;  // The same number for each node.
  std::map<std::size_t, LevelSets> level_sets;
  Comparison comparison = Comparison::at_most;
  std::size_t first_output = 0;
};

// Adds it to a forest, whose features and base must be set. Anything that is no tree of that forest is an error.
void adopt(const ForeignTree& foreign, Forest& forest);

struct ForeignModel {
  Forest forest;                   // It gives raw margins.
  std::vector<std::string> names;  // Of the features, if the model has them.
  // The names of the levels of the features that came as categories, in the features' order.
  std::vector<std::vector<std::string>> levels;
  std::vector<std::size_t> categories;  // Those features, as far as the model tells.
  bool is_plain_regression = false;     // The margin is the prediction.
};

// What cannot be explained exactly, such as linear leaves, is refused by name. `is_binary` is XGBoost's UBJSON, which
// must come from XGBoost itself.
ForeignModel read_xgboost(std::string_view bytes, bool is_binary);
ForeignModel read_lightgbm(std::string_view text);

}  // namespace tamis
