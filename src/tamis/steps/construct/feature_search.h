// Searches a sample for formulas that help a linear model or boosted trees.
#pragma once

#include <string>
#include <vector>

#include "tamis/steps/construct/formulas.h"

namespace tamis {

struct MadeFeature {
  std::string name;
  std::string formula;   // Without the name.
  bool is_mean = false;  // The formula gives levels, and the column is their mean target.
  bool is_hidden = false;
  double low = 0;  // Other values are moved to these.
  double high = 0;
  double gain = 0;

  // With the name, as `Formula` takes it.
  std::string text() const;
};

struct FeatureSearch {
  std::vector<bool> is_usable;      // For each column: whether formulas may name it.
  std::vector<std::string> pinned;  // Formulas that are made whatever they gain.
  NameSet struck;
  bool serves_linear = true;
};

// `rows` has the columns of `layout`, which are numbers and categories, in a random order. Each feature may use those
// before it. `taken` has the names that none may have.
std::vector<MadeFeature> search_features(const FeatureSearch& search, const Layout& layout, const NameSet& taken,
                                         Batch rows, const Training& training, const Job& job);

}  // namespace tamis
