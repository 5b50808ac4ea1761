// The boosted models that models/presets.h names.
#include <algorithm>

#include "tamis/models/boosted.h"
#include "tamis/models/presets.h"

namespace tamis {
namespace {

BoostingOptions options_for(const TrainingSet& set) {
  const std::size_t rows = set.x.matrix.rows;
  const bool is_small = rows < 4000;
  return {.rate = set.labels.classes > 10               ? 0.3
                  : is_small && set.labels.classes <= 2 ? 0.1
                                                        : 0.15,
          .most_leaves = std::clamp<std::size_t>(rows / 150, 8, 31),
          .least_rows = std::clamp<std::size_t>(rows / 50, 2, 20),
          .refits = is_small};
}

}  // namespace

std::unique_ptr<Model> train_boosted_baseline(const TrainingSet& set, const Job& job) {
  return train_boosted(set, options_for(set), job);
}

std::unique_ptr<Model> train_quick_boosted(const TrainingSet& set, const Job& job) {
  BoostingOptions options = options_for(set);
  options.rate = 0.3;
  options.most_trees = 40;
  options.tree_rows = 4000;
  options.refits = false;
  return train_boosted(set, options, job);
}

}  // namespace tamis
