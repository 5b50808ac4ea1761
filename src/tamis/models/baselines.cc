#include "tamis/models/baselines.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/memory.h"
#include "tamis/base/random.h"
#include "tamis/models/forest.h"
#include "tamis/models/linear.h"
#include "tamis/models/validation/folds.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/stats/association.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLinearColumns = 600;  // Ridge takes time in the cube of this.
constexpr double kCoefficientBytes = 450;        // With the history that the solver keeps.

// All the columns, or those most associated with the target if there are too many.
std::vector<std::size_t> linear_columns(const Matrix& x, const Labels& labels, std::size_t memory, const Job& job) {
  std::vector<std::size_t> columns(x.width());
  std::iota(columns.begin(), columns.end(), 0);
  const std::size_t affordable =
      rows_within(memory, kCoefficientBytes * static_cast<double>(labels.classes), x.width());
  if (std::min(x.rows, x.width()) <= kMostLinearColumns && affordable == x.width()) return columns;
  std::vector<double> strengths(x.width());
  job.for_each(x.width(), [&](std::size_t j) {
    TargetAssociation association(labels.classes);
    association.update(x.column(j), labels.values);
    strengths[j] = association.strength();
  });
  std::ranges::stable_sort(columns, std::greater(), [&](std::size_t j) { return strengths[j]; });
  columns.resize(std::min(kMostLinearColumns, affordable));
  return columns;
}

Dense predict_by_ridge(const Matrix& train, std::span<const double> y, const Matrix& test, const Job& job) {
  const Moments moments(y);
  std::vector<double> standard(y.size());
  to_z_scores(y, moments, standard);
  std::vector<double> penalties;
  for (int exponent = -4; exponent <= 12; ++exponent) penalties.push_back(std::pow(10, exponent / 2.0));
  Dense predicted = decision_values(fit_ridge(train, standard, penalties, job), test, job);
  for (double& value : predicted.values()) value = moments.mean() + moments.deviation() * value;
  return predicted;
}

// Lowers the penalty until the loss on a quarter of the rows stops falling.
Dense predict_by_logistic(const Matrix& train, const Labels& labels, std::span<const std::uint64_t> keys,
                          const Matrix& test, const Job& job) {
  const Split split = FoldPlan(keys, labels, 4, 1).split(0, 1);
  std::vector<std::uint32_t> order = split.training;
  order.insert(order.end(), split.held_out.begin(), split.held_out.end());
  Dense x(train.rows, train.width());
  std::vector<double> y(train.rows);
  for (std::size_t i = 0; i < order.size(); ++i) y[i] = labels.values[order[i]];
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t i = 0; i < order.size(); ++i) x(i, j) = train(order[i], j);
  }
  const std::size_t inner = split.training.size();
  LinearModel best;
  LogisticOptions options{.tolerance = 1e-3};
  double least = std::numeric_limits<double>::infinity();
  for (const double penalty : {1000.0, 100.0, 10.0, 1.0, 0.1}) {
    if (inner == 0 || split.held_out.empty()) break;
    options.penalty = penalty;
    LinearModel model =
        fit_logistic(x.view().slice(0, inner), {std::span(y).first(inner), labels.classes}, options, job);
    const Dense probabilities = class_probabilities(model, x.view().slice(inner, split.held_out.size()), job);
    const double loss = log_loss({std::span(y).subspan(inner), labels.classes}, probabilities.view());
    if (loss >= least) break;
    least = loss;
    best = std::move(model);
    options.start = &best;
  }
  options.penalty = options.start != nullptr ? best.penalty : 1;
  options.tolerance = 2e-4;
  return class_probabilities(fit_logistic(train, labels, options, job), test, job);
}

}  // namespace

Dense predict_by_forest(const Features& train, const Labels& labels, const Features& test, std::uint64_t seed,
                        std::size_t memory, const Job& job) {
  const auto width = static_cast<double>(train.x.width());
  const double features = std::min(labels.classes > 0 ? width / 5 : width / 3, 4 * std::sqrt(width));
  ForestOptions options{
      .tree = {.min_samples_leaf = std::clamp<std::size_t>(train.x.rows / 400, 1, 5),
               .max_features = static_cast<std::size_t>(std::ceil(std::max(features, std::sqrt(width))))},
      .trees = train.x.rows < 5000 ? 60U : 40U,
      .draws = std::min<std::size_t>(train.x.rows, 12'000),
      .seed = seed,
  };
  // Each node holds a share for every class, so the trees may have to be grown and used a few at a time.
  const std::size_t trees = options.trees;
  const std::size_t nodes = 2 * options.draws / (options.tree.min_samples_leaf + 1);
  const std::size_t at_once =
      rows_within(memory, static_cast<double>(nodes * (labels.classes + 5) * sizeof(double)), trees);
  const RankedTable table(rank_columns(train.x, job), job);
  Dense mean(test.x.rows, std::max<std::size_t>(1, labels.classes));
  for (std::size_t grown = 0; grown < trees; grown += options.trees) {
    options.trees = std::min(at_once, trees - grown);
    const Dense predicted = predict(train_forest(table, labels, options, job), test.x, job);
    const double share = static_cast<double>(options.trees) / static_cast<double>(trees);
    for (std::size_t i = 0; i < mean.values().size(); ++i) mean.values()[i] += share * predicted.values()[i];
    options.seed = mix(options.seed, trees);
  }
  return mean;
}

Dense predict_by_linear_model(const Features& train, const Labels& labels, std::span<const std::uint64_t> keys,
                              const Features& test, std::size_t memory, const Job& job) {
  const std::vector<std::size_t> columns = linear_columns(train.x, labels, memory, job);
  Dense x(train.x.rows, columns.size());
  Dense new_x(test.x.rows, columns.size());
  job.for_each(columns.size(), [&](std::size_t i) {
    const std::size_t j = columns[i];
    const Moments moments(train.x.column(j));
    // An indicator keeps its size, so that the penalty holds a rare level's coefficient down.
    const double spread = train.is_indicator[j] || moments.deviation() == 0 ? 1 : moments.deviation();
    for (const auto& [from, to] :
         {std::pair(train.x.column(j), x.column(i)), std::pair(test.x.column(j), new_x.column(i))}) {
      standardise(from, moments.mean(), spread, to.data());
      fill_gaps(to, 0, to.data());
    }
  });
  return labels.classes > 0 ? predict_by_logistic(x.view(), labels, keys, new_x.view(), job)
                            : predict_by_ridge(x.view(), labels.values, new_x.view(), job);
}

}  // namespace tamis
