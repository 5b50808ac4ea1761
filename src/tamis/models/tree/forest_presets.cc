#include <cmath>

#include "tamis/base/random.h"
#include "tamis/models/presets.h"

namespace tamis {
namespace {

class ForestModel final : public Model {
 public:
  explicit ForestModel(Forest forest) : forest_(std::move(forest)) {}

  Dense predict(const Matrix& x, const Job& job) const override { return tamis::predict(forest_, x, job); }

 private:
  Forest forest_;
};

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): once.
ForestOptions forest_options(ForestPreset preset, const TrainingSet& set) {
  const std::size_t rows = set.x.matrix.rows;
  const std::size_t columns = set.x.matrix.width();
  const auto width = static_cast<double>(columns);
  const double root = std::sqrt(width);
  const bool has_classes = set.labels.classes > 0;
  const auto leaf = [&](std::size_t rows_for_each) { return std::clamp<std::size_t>(rows / rows_for_each, 1, 5); };
  const auto features = [&](double wanted) {
    return static_cast<std::size_t>(std::ceil(std::clamp(wanted, root, 4 * root)));
  };
  const auto forest = [&](TreeOptions tree, std::size_t trees, std::size_t most_draws) {
    return ForestOptions{.tree = tree,
                         .trees = trees,
                         .draws = std::min(rows, most_draws),
                         .seed = set.seed,
                         .categories = set.x.categories};
  };
  switch (preset) {
    case ForestPreset::reference:
      return forest({.min_samples_leaf = leaf(100), .max_features = features(has_classes ? root : width / 3)}, 100,
                    20'000);
    case ForestPreset::explained: {
      const std::size_t leaves = std::clamp<std::size_t>(rows / 10, 1, 2000);  // About, in one tree.
      const std::size_t trees = std::max<std::size_t>(12, 1'100'000'000 / (rows + 1) / leaves);
      if (trees >= 100) return forest_options(ForestPreset::reference, set);
      // Few trees do better with more rows and features each.
      return forest({.min_samples_leaf = 5, .max_features = features(width / 2), .max_leaf_nodes = leaves}, trees,
                    60'000);
    }
    case ForestPreset::shadow_test:
      return forest({.max_depth = 7, .min_samples_leaf = 3, .max_features = static_cast<std::size_t>(1.5 * root)},
                    rows < 1000 ? 40 : 24, std::clamp<std::size_t>(rows / 5, 2000, 4000));
    case ForestPreset::search:
      return forest({.min_samples_leaf = 5, .max_features = (columns + 1) / 2}, 20, 4000);
    case ForestPreset::growth_curve:
      return forest({.min_samples_leaf = leaf(100), .max_features = (columns + 2) / 2}, 24, 2000);
    case ForestPreset::shallow_tree:
      break;
  }
  return {.tree = {.max_depth = 3, .min_samples_leaf = std::max<std::size_t>(1, rows / 100), .is_alone = true},
          .trees = 1,
          .bootstrap = false,
          .categories = set.x.categories};
}

std::unique_ptr<Model> as_model(Forest forest) { return std::make_unique<ForestModel>(std::move(forest)); }

Trainer forest_trainer(ForestPreset preset) {
  return [preset](const TrainingSet& set, const Job& job) {
    return as_model(train_forest(set.x.matrix, set.labels, forest_options(preset, set), job));
  };
}

}  // namespace tamis
