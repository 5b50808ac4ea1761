// Tests many candidate columns against what boosted trees leave of the target on held-out rows.
#pragma once

#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/model.h"

namespace tamis {

// How much of some residuals' sum of squares the means of eight bins of `values` explain, and how unlikely that is.
struct BinnedEffect {
  double z = 0;
  double gain = 0;  // As a mean square, less what chance gives.
};
BinnedEffect binned_effect(std::span<const double> values, std::span<const double> residuals);

class TreeScreen {
 public:
  // The labels are numbers, or two classes.
  TreeScreen(const TrainingSet& set, Job job);

  // Takes out what one column still explains, which any candidate made from it would otherwise be credited with.
  void allow_for(std::span<const double> values);

  struct Winner {
    std::size_t candidate = 0;
    double gain = 0;
  };
  // Whether any candidate is beyond chance once `linear` is taken out too: a linear model's prediction for each row
  // that it has not seen. Trees only approach a plain linear effect, so they always leave some of it.
  bool finds_more_than(std::span<const double> linear, std::span<const Reals> candidates) const;

  // Takes candidates one by one, each time the one that explains most of what is left.
  std::vector<Winner> add_best(std::span<const Reals> candidates, double least_gain, std::size_t most);

 private:
  std::vector<double> predicted_;  // As z-scores.
  std::vector<double> residuals_;
  Job job_;
};

}  // namespace tamis
