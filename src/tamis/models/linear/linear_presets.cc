#include <cmath>
#include <numeric>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/models/presets.h"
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

// Weights have a mean of 1. With them, the rows are centred and then scaled by their roots.
LinearModel tuned_ridge(const Matrix& x, std::span<const double> y, std::span<const double> weights,
                        const Moments& moments, const Job& job) {
  std::vector<double> standard(y.size());
  to_z_scores(y, moments, standard);
  std::vector<double> penalties;
  for (int exponent = -4; exponent <= 12; ++exponent) penalties.push_back(std::pow(10, exponent / 2.0));
  if (weights.empty()) return fit_ridge(x, standard, penalties, job);
  Dense scaled(x.rows, x.width());
  std::vector<double> means;
  for (std::size_t j = 0; j <= x.width(); ++j) {
    const std::span<const double> values = j < x.width() ? x.column(j) : standard;
    const std::span<double> out = j < x.width() ? scaled.column(j) : standard;
    const double mean = means.emplace_back(dot(values, weights) / static_cast<double>(x.rows));
    for (std::size_t row = 0; row < x.rows; ++row) out[row] = (values[row] - mean) * std::sqrt(weights[row]);
  }
  LinearModel model = fit_ridge(scaled.view(), standard, penalties, job, false);
  model.intercepts = {means.back() - dot(model.coefficients.column(0), std::span(means).first(x.width()))};
  return model;
}

// Lowers the penalty until the loss on a quarter of the rows stops falling.
LinearModel tuned_logistic(const Matrix& train, const Labels& labels, std::span<const std::uint64_t> keys,
                           std::span<const double> weights, const Job& job) {
  const Split split = FoldPlan(keys, labels, 4, 1).split(0, 1);
  std::vector<std::uint32_t> order = split.training;
  order.insert(order.end(), split.held_out.begin(), split.held_out.end());
  Dense x(train.rows, train.width());
  std::vector<double> y(train.rows);
  for (std::size_t i = 0; i < order.size(); ++i) y[i] = labels.values[order[i]];
  std::vector<double> own(order.size(), 1);
  for (std::size_t i = 0; i < weights.size(); ++i) own[i] = weights[order[i]];
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t i = 0; i < order.size(); ++i) x(i, j) = train(order[i], j);
  }
  const std::size_t inner = split.training.size();
  LinearModel best;
  LogisticOptions options{.tolerance = 1e-3, .weights = std::span(own).first(inner)};
  double least = std::numeric_limits<double>::infinity();
  for (const double penalty : {1000.0, 100.0, 10.0, 1.0, 0.1}) {
    if (inner == 0 || split.held_out.empty()) break;
    options.penalty = penalty;
    LinearModel model =
        fit_logistic(x.view().slice(0, inner), {std::span(y).first(inner), labels.classes}, options, job);
    const Dense probabilities = class_probabilities(model, x.view().slice(inner, split.held_out.size()), job);
    const double loss =
        log_loss({std::span(y).subspan(inner), labels.classes}, probabilities.view(), std::span(own).subspan(inner));
    if (loss >= least) break;
    least = loss;
    best = std::move(model);
    options.start = &best;
  }
  options.penalty = options.start != nullptr ? best.penalty : 1;
  options.tolerance = 2e-4;
  options.weights = weights;
  return fit_logistic(train, labels, options, job);
}

class LinearBaseline final : public Model {
 public:
  LinearBaseline(const TrainingSet& set, const Job& job)
      : columns_(linear_columns(set.x.matrix, set.labels, set.memory, job)),
        form_(set.x.with_columns(columns_), Gaps::become_mean, job, Indicators::keep_size) {
    if (set.labels.classes == 0) target_.emplace(set.labels.values);
    const double unit = Moments(set.weights).mean();
    std::vector<double> weights(set.weights.begin(), set.weights.end());
    for (double& weight : weights) weight /= unit;
    model_ = target_ ? tuned_ridge(form_.x.matrix, set.labels.values, weights, *target_, job)
                     : tuned_logistic(form_.x.matrix, set.labels, set.keys, weights, job);
  }

  Dense predict(const Matrix& x, const Job& job) const override {
    Matrix chosen{.rows = x.rows, .stride = x.stride};
    for (const std::size_t j : columns_) chosen.columns.push_back(x.columns[j]);
    const Dense cells = form_.of(chosen, job);
    if (!target_) return class_probabilities(model_, cells.view(), job);
    Dense predicted = decision_values(model_, cells.view(), job);
    for (double& value : predicted.values()) value = target_->mean() + target_->deviation() * value;
    return predicted;
  }

 private:
  std::vector<std::size_t> columns_;
  LinearForm form_;
  std::optional<Moments> target_;  // Of numbers.
  LinearModel model_;
};

class LogisticModel final : public Model {
 public:
  explicit LogisticModel(LinearModel model) : model_(std::move(model)) {}

  Dense predict(const Matrix& x, const Job& job) const override { return class_probabilities(model_, x, job); }

 private:
  LinearModel model_;
};

}  // namespace

std::unique_ptr<Model> train_linear_baseline(const TrainingSet& set, const Job& job) {
  return std::make_unique<LinearBaseline>(set, job);
}

Trainer logistic_trainer(const LogisticOptions& options) {
  return [options](const TrainingSet& set, const Job& job) {
    return std::make_unique<LogisticModel>(fit_logistic(set.x.matrix, set.labels, options, job));
  };
}

}  // namespace tamis
