// The models that Tamis fits for its own ends, each by name. None needs tuning by the user.
#pragma once

#include "tamis/models/forest.h"
#include "tamis/models/linear.h"
#include "tamis/models/model.h"

namespace tamis {

enum class ForestPreset : std::uint8_t {
  reference,     // Behind the rankings.
  explained,     // The same, or for many rows a smaller one, since SHAP takes time in the rows times the leaves.
  shadow_test,   // Shallow, since selection grows it many times.
  search,        // Small, since a search grows it for every set of columns that it tries.
  growth_curve,  // The report's score as columns are added.
  shallow_tree,  // One tree that people can read.
};

// For a set's shape, categories and seed. Its cells are not read.
ForestOptions forest_options(ForestPreset preset, const TrainingSet& set);

Trainer forest_trainer(ForestPreset preset);

// The baseline boosted model, with about LightGBM's defaults.
std::unique_ptr<Model> train_boosted_baseline(const TrainingSet& set, const Job& job);
// A rougher one, for its residuals.
std::unique_ptr<Model> train_quick_boosted(const TrainingSet& set, const Job& job);

// The baseline linear model: ridge or logistic regression, with the penalty chosen within the training rows.
std::unique_ptr<Model> train_linear_baseline(const TrainingSet& set, const Job& job);

std::unique_ptr<Model> as_model(Forest forest);
// It takes the columns as they are, without gaps.
Trainer logistic_trainer(const LogisticOptions& options);

}  // namespace tamis
