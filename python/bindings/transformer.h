#pragma once

#include "bindings.h"
#include "tamis/fit/training_folds.h"
#include "tamis/recipe/apply.h"

namespace tamis::python {

// A recipe matched to the names of some columns.
struct Transformer {
  std::shared_ptr<const Recipe> recipe;
  std::vector<std::string> names;
  Applier applier;
  std::optional<CrossFit> cross_fit;  // For training rows.
};

struct History {
  Batch rows;
};

// What was prepared, a message for each column with unseen levels, and warnings with their columns.
nb::tuple with_findings(nb::object prepared, const Findings& findings);

}  // namespace tamis::python
