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
void adopt(std::span<const ForeignTree> trees, Forest& forest, const Job& job);

// The levels of one feature, in the order of their codes.
struct ForeignLevels {
  std::vector<std::string> names;
  bool are_numbers = false;  // They match by value. False and true are 0 and 1.
  // XGBoost 3.1 to 3.3 took the lengths of pandas' names in characters, and saved only that many bytes.
  bool may_be_cut = false;

  void serialise(Archive& archive) { archive(names, are_numbers, may_be_cut); }
};

struct ForeignFeature {
  bool is_category = false;
  bool is_split = false;  // Some tree reads it.
  // The range of its numbers or codes in training, if the model tells.
  double min = 0;
  double max = std::numeric_limits<double>::infinity();
};

// What a model knows of the categorical columns that it was trained on.
struct ForeignCategories {
  std::vector<ForeignFeature> features;  // Empty if it tells nothing.
  std::vector<ForeignLevels> lists;      // In the order of their features.
  // Those features, for XGBoost. LightGBM has a list for each column of pandas' categorical type, whether or not it
  // splits that as a category, and does not save which columns they were.
  std::vector<std::size_t> owners;

  void serialise(Archive& archive) { archive(features, lists, owners); }
};

struct ForeignModel {
  Forest forest;                   // It gives raw margins.
  std::vector<std::string> names;  // Of the features, if the model has them.
  ForeignCategories categories;
  std::string xgboost_version;       // Empty for LightGBM, which takes an unseen level for a gap. XGBoost refuses one.
  bool is_plain_regression = false;  // The margin is the prediction.
};

// Sets `is_split` for the features that the model describes.
void mark_split_features(ForeignModel& model);

struct XgboostOptions {
  bool is_binary = false;     // UBJSON, which must come from XGBoost itself.
  bool stops_at_best = true;  // As its estimators predict after early stopping. A Booster uses every tree.
};

// What cannot be explained exactly, such as linear leaves, is refused by name.
ForeignModel read_xgboost(std::string_view bytes, XgboostOptions options = {});
ForeignModel read_lightgbm(std::string_view text);

}  // namespace tamis
