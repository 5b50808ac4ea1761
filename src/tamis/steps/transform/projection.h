// The fitted form of the step that merges: some columns are replaced by weighted sums of them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"

namespace tamis {

// Each input enters as (value − centre) / spread, and a gap as 0.
struct ProjectionInput {
  std::string name;
  double centre = 0;
  double spread = 1;
};

struct ProjectionOutput {
  std::string name;
  std::vector<std::size_t> inputs;
  std::vector<double> weights;
  double deviation = 0;  // In the training rows, before any whitening.
  double share = 0;      // Of the inputs' variance there. Both are for people: applying needs neither.
};

// The outputs come after the columns that it leaves. The inverse holds for outputs that are orthogonal.
std::unique_ptr<Step> make_projection(std::vector<ProjectionInput> inputs, std::vector<ProjectionOutput> outputs);

std::unique_ptr<Step> load_projection(const Options& options, JsonReader& entry);

}  // namespace tamis
