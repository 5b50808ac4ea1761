#include "tamis/models/boosted.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/models/boosted/histogram_tree.h"
#include "tamis/models/forest.h"
#include "tamis/models/linear/softmax.h"
#include "tamis/models/validation/folds.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/order.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kPatience = 12;       // Trees without a gain on the held-out rows.
constexpr double kLeastGain = 0.002;        // As a share of their loss.
constexpr double kCellsForRow = 48;         // Outside their columns' commonest bins.
constexpr std::size_t kMostBins = 8000;     // Of the columns that a tree sees.
constexpr std::size_t kTreesForChoice = 8;  // Of those columns.
static_assert(kMostBins <= HistogramGrower::kMostBins);

// A node's children stand side by side.
Tree to_tree(std::span<const BinnedColumn> columns, std::span<const BinSplit> splits, const Dense& values) {
  Tree tree{.nodes = {Node()}};
  std::vector<std::uint32_t> node_of = {0};
  for (const BinSplit& split : splits) {
    const BinnedColumn& column = columns[split.column];
    const auto left = static_cast<std::uint32_t>(tree.nodes.size());
    Node& node = tree.nodes[std::exchange(node_of[split.leaf], left)];
    node = {
        .threshold = column.is_category ? static_cast<double>(tree.level_sets.size()) : column.tops[split.last_left],
        .feature = static_cast<std::uint32_t>(split.column) & 0x3fffffffU,
        .splits_levels = column.is_category,
        .left = left & 0x7fffffffU,
        .gaps_go_right = split.goes_right[column.gap_bin()]};
    node_of.push_back(left + 1);
    for (const std::uint32_t leaf : {left, left + 1}) tree.nodes.push_back({.left = leaf & 0x7fffffffU});
    if (!column.is_category) continue;
    LevelSets& sets =
        tree.level_sets.emplace_back(LevelSets{.others_go_right = split.goes_right[column.levels.size()]});
    for (std::size_t bin = 0; bin < column.levels.size(); ++bin)
      (split.goes_right[bin] ? sets.right : sets.left).push_back(column.levels[bin]);
    std::ranges::sort(sets.left);
    std::ranges::sort(sets.right);
  }
  tree.values.resize(tree.nodes.size() * values.width());
  for (std::size_t leaf = 0; leaf < node_of.size(); ++leaf) {
    for (std::size_t k = 0; k < values.width(); ++k) tree.values[node_of[leaf] * values.width() + k] = values(leaf, k);
  }
  return tree;
}

// The rows in a random order, with those that tell when to stop last. Numbers are z-scores, and weights have a mean
// of 1.
struct Problem {
  std::vector<BinnedColumn> columns;
  std::vector<double> labels;
  std::vector<double> weights;
  std::size_t classes = 0;

  std::size_t rows() const { return labels.size(); }
  std::size_t outputs() const { return classes > 2 ? classes : 1; }
  double truth(std::size_t row, std::size_t output) const {
    return classes <= 2 ? labels[row] : labels[row] == static_cast<double>(output) ? 1 : 0;
  }
};

class Booster {
 public:
  // It learns from the first `rows`.
  Booster(const Problem& problem, std::size_t rows, const BoostingOptions& options, std::uint64_t seed)
      : problem_(&problem),
        options_(options),
        limits_{options.most_leaves, static_cast<float>(options.least_rows)},
        random_(seed),
        forest_{.features = problem.columns.size()},
        sums_(problem.rows(), problem.outputs()),
        derivatives_(rows),
        leaves_(problem.rows()),
        used_(problem.columns.size()) {
    const double weight = std::reduce(problem.weights.begin(), problem.weights.end());
    for (std::size_t k = 0; k < problem.outputs(); ++k) {
      double mean = 0;
      for (std::size_t row = 0; row < problem.rows(); ++row) mean += problem.weights[row] * problem.truth(row, k);
      const double share = (mean + 0.01) / (weight + 0.02);
      forest_.base.push_back(problem.classes == 0 ? mean / weight
                                                  : std::log(problem.classes == 2 ? share / (1 - share) : share));
      std::ranges::fill(sums_.column(k), forest_.base[k]);
    }
    predict();
  }

  void add_tree() {
    find_derivatives();
    if (!grower_ || (is_wide_ && forest_.trees.size() % kTreesForChoice == 0)) choose_columns();
    // The rows are in a random order, so a run of them is a sample.
    const std::size_t rows = derivatives_.size();
    std::vector<std::uint32_t> drawn(std::min(options_.tree_rows, rows - rows / 5));
    for (std::uint32_t row = random_.below(rows); std::uint32_t& each : drawn)
      each = std::exchange(row, row + 1 == rows ? 0 : row + 1);
    const std::vector<BinSplit> splits = grower_->grow(derivatives_, drawn, limits_);
    for (const BinSplit& split : splits) used_[split.column] += split.gain;
    find_leaves(problem_->columns, splits, leaves_);
    const Dense values = leaf_values(splits.size() + 1);
    for (std::size_t k = 0; k < values.width(); ++k) {
      for (std::size_t row = 0; row < leaves_.size(); ++row) sums_(row, k) += values(leaves_[row], k);
    }
    forest_.trees.push_back(to_tree(problem_->columns, splits, values));
    predict();
  }

  // Of the rows that it does not learn from.
  double held_out_loss() const {
    double loss = 0;
    for (std::size_t row = derivatives_.size(); row < problem_->rows(); ++row) {
      const double label = problem_->labels[row];
      const double own = predicted_(row, problem_->classes > 2 ? static_cast<std::size_t>(label) : 0);
      loss += problem_->weights[row] *
              (problem_->classes == 0 ? (own - label) * (own - label)
                                      : -std::log(1e-15 + (problem_->classes == 2 && label == 0 ? 1 - own : own)));
    }
    return loss;
  }

  Forest release(std::size_t trees) {
    forest_.trees.resize(trees);
    return std::move(forest_);
  }

 private:
  void predict() {
    predicted_ = sums_;
    if (problem_->classes > 0) to_probabilities(panel_of(predicted_));
  }

  double curvature_at(double predicted) const { return problem_->classes == 0 ? 1 : predicted * (1 - predicted); }

  void find_derivatives() {
    const std::size_t rows = derivatives_.size();
    const auto set = [&](std::size_t row, double slope, double curvature) {
      derivatives_[row] = {static_cast<float>(problem_->weights[row] * slope),
                           static_cast<float>(problem_->weights[row] * curvature)};
    };
    if (problem_->outputs() == 1) {
      for (std::size_t row = 0; row < rows; ++row)
        set(row, predicted_(row, 0) - problem_->labels[row], curvature_at(predicted_(row, 0)));
      return;
    }
    // Along a direction, the curvature is its variance under the predicted shares.
    std::vector<double> direction(problem_->classes);
    std::vector<double> means(rows);
    std::vector<double> squares(rows);
    for (std::size_t k = 0; k < direction.size(); ++k) {
      const double step = direction[k] = 2 * random_.uniform() - 1;
      for (std::size_t row = 0; row < rows; ++row) {
        means[row] += step * predicted_(row, k);
        squares[row] += step * step * predicted_(row, k);
      }
    }
    for (std::size_t row = 0; row < rows; ++row)
      set(row, means[row] - direction[static_cast<std::size_t>(problem_->labels[row])],
          std::max(0.0, squares[row] - means[row] * means[row]));
  }

  // Newton's step for each leaf and output, from all the rows that it learns from.
  Dense leaf_values(std::size_t leaves) const {
    constexpr double kLongestStep = 10;
    Dense values(leaves, problem_->outputs());
    for (std::size_t k = 0; k < values.width(); ++k) {
      std::vector<double> curvatures(leaves, limits_.penalty);
      for (std::size_t row = 0; row < derivatives_.size(); ++row) {
        values(leaves_[row], k) += problem_->weights[row] * (problem_->truth(row, k) - predicted_(row, k));
        curvatures[leaves_[row]] += problem_->weights[row] * curvature_at(predicted_(row, k));
      }
      for (std::size_t leaf = 0; leaf < leaves; ++leaf)
        values(leaf, k) = options_.rate * std::clamp(values(leaf, k) / curvatures[leaf], -kLongestStep, kLongestStep);
    }
    return values;
  }

  // As many as a tree can afford, by what each gained lately and what it would gain at the root.
  void choose_columns() {
    const std::vector<BinnedColumn>& columns = problem_->columns;
    const auto affordable = [&] {
      std::vector<std::size_t> chosen;
      double cells = 0;
      std::size_t bins = 0;
      for (const std::size_t j : best_first(used_)) {
        cells += static_cast<double>(columns[j].other_rows) / static_cast<double>(problem_->rows());
        bins += columns[j].count;
        if (cells > kCellsForRow || bins > kMostBins) break;
        chosen.push_back(j);
      }
      std::ranges::sort(chosen);
      return chosen;
    };
    is_wide_ = affordable().size() < columns.size();
    if (is_wide_) {
      const std::vector<double> gains = root_gains(
          columns, std::span(derivatives_).first(std::min(derivatives_.size(), options_.tree_rows)), limits_);
      for (std::size_t j = 0; j < gains.size(); ++j) used_[j] = used_[j] / kTreesForChoice + gains[j];
    }
    grower_.emplace(columns, affordable(), derivatives_.size());
    std::ranges::fill(used_, 0);
  }

  const Problem* problem_;
  BoostingOptions options_;
  LeafLimits limits_;
  Random random_;
  Forest forest_;
  Dense sums_;
  Dense predicted_;
  std::vector<Derivatives> derivatives_;
  std::vector<std::uint8_t> leaves_;
  std::vector<double> used_;  // Each column's gain since the last choice.
  bool is_wide_ = false;
  std::optional<HistogramGrower> grower_;
};

class BoostedModel final : public Model {
 public:
  BoostedModel(Forest forest, std::size_t classes, const Moments& target)
      : forest_(std::move(forest)), classes_(classes), target_(target) {}

  Dense predict(const Matrix& x, const Job& job) const override {
    Dense values = tamis::predict(forest_, x, job);
    if (classes_ == 0) {
      for (double& value : values.values()) value = target_.mean() + target_.deviation() * value;
      return values;
    }
    to_probabilities(panel_of(values));
    if (classes_ > 2) return values;
    Dense both(x.rows, 2);
    for (std::size_t row = 0; row < x.rows; ++row) both(row, 0) = 1 - (both(row, 1) = values(row, 0));
    return both;
  }

 private:
  Forest forest_;
  std::size_t classes_;
  Moments target_;
};

Problem problem_of(const TrainingSet& set, std::span<const std::uint32_t> order, const Moments& target,
                   const Job& job) {
  // Searching the bins takes time too, so a wide table gets fewer.
  const std::size_t bins = std::min(order.size() / 4, 4000 / set.x.matrix.width());
  Problem problem{.columns = bin_columns(set.x, order, std::clamp<std::size_t>(bins, 32, 250), job),
                  .classes = set.labels.classes};
  std::vector<double> labels(set.labels.values.begin(), set.labels.values.end());
  if (problem.classes == 0) to_z_scores(labels, target, labels);
  const double unit = set.weights.empty() ? 1 : Moments(set.weights).mean();
  for (const std::uint32_t row : order) {
    problem.labels.push_back(labels[row]);
    problem.weights.push_back(set.weights.empty() ? 1 : set.weights[row] / unit);
  }
  return problem;
}

}  // namespace

std::unique_ptr<Model> train_boosted(const TrainingSet& set, const BoostingOptions& options, const Job& job) {
  std::vector<std::uint64_t> keys(set.keys.begin(), set.keys.end());
  for (std::size_t row = keys.size(); row < set.x.matrix.rows; ++row) keys.push_back(row);
  Split split = FoldPlan(keys, set.labels, 5, set.seed).split(0, 1);
  if (split.training.size() < split.held_out.size()) std::swap(split.training, split.held_out);
  std::vector<std::uint32_t> order = Random(set.seed).permutation(split.training.size());
  for (std::uint32_t& row : order) row = split.training[row];
  order.insert(order.end(), split.held_out.begin(), split.held_out.end());
  const Moments target(set.labels.values);
  const Problem problem = problem_of(set, order, target, job);

  const auto tree_bytes = static_cast<double>(2 * options.most_leaves * (problem.outputs() + 2) * sizeof(double));
  const std::size_t most_trees = rows_within(set.memory, tree_bytes, options.most_trees);
  std::optional<Booster> booster(std::in_place, problem, split.training.size(), options, set.seed);
  std::vector<double> losses = {booster->held_out_loss()};
  for (std::size_t gained = 0; losses.size() <= std::min(most_trees, gained + kPatience); job.check()) {
    booster->add_tree();
    if (losses.emplace_back(booster->held_out_loss()) < (1 - kLeastGain) * losses[gained]) gained = losses.size() - 1;
  }
  // So few held-out rows can mislead that some trees always stay.
  const auto fewest = std::min<std::ptrdiff_t>(kPatience, std::ssize(losses) - 1);
  const auto trees = static_cast<std::size_t>(std::min_element(losses.begin() + fewest, losses.end()) - losses.begin());
  if (options.refits) booster.emplace(problem, problem.rows(), options, set.seed);
  for (std::size_t tree = 0; options.refits && tree < trees; ++tree, job.check()) booster->add_tree();
  return std::make_unique<BoostedModel>(booster->release(trees), set.labels.classes, target);
}

}  // namespace tamis
