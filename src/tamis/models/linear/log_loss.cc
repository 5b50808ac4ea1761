#include "tamis/models/linear/log_loss.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/softmax.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

}  // namespace

LogLoss::LogLoss(std::size_t rows, std::span<const WeightedMoments> columns, const Labels& labels,
                 const LogisticOptions& options, const Job& job)
    : labels_(labels.values),
      options_(&options),
      job_(&job),
      weights_(rows, 1),
      block_rows_(std::clamp<std::size_t>(1500 / (columns.size() + 1), 4, 64) * 16 + 8),
      shares_(rows, labels.classes == 2 ? 1 : labels.classes) {
  std::ranges::copy(options.weights, weights_.begin());
  total_ = std::reduce(weights_.begin(), weights_.end());
  for (double& weight : weights_) weight /= total_;
  for (const WeightedMoments& moments : columns) {
    centres_.push_back(options.has_intercept ? moments.mean : 0);
    const double size =
        std::hypot(moments.deviation, moments.mean - centres_.back(), 2 * std::sqrt(options.penalty / total_));
    inverse_spreads_.push_back(1 / spreads_.emplace_back(size > 0 ? size : 1));
  }
}

LogLoss::LogLoss(const SparseMatrix& x, const Labels& labels, const LogisticOptions& options, const Job& job)
    : LogLoss(x.rows(), weighted_moments(x.by_column, false, {}, job), labels, options, job) {
  sparse_.emplace(x, centres_, std::span<const double>());
}

LogLoss::LogLoss(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job)
    : LogLoss(x.rows, weighted_moments(x, {}, job), labels, options, job) {
  cells_ = Reals(x.rows * width());
  job.sized_for(cells_.size() / 4).for_each(blocks(), [&](std::size_t index) {
    const Panel own{cells_.writable() + index * block_rows_ * width(), block(index).rows, width()};
    copy_cells(x, index * block_rows_, 0, own.with_columns(0, x.width()));
    for (std::size_t j = 0; j < x.width(); ++j)
      standardise(own.column(j), centres_[j], spreads_[j], own.column(j).data());
    std::ranges::fill(own.column(x.width()), options.has_intercept ? 1 : 0);
  });
}

ConstPanel LogLoss::block(std::size_t index) const {
  return {cells_.data() + index * block_rows_ * width(), std::min(block_rows_, rows() - index * block_rows_), width()};
}

double LogLoss::stiffness(std::size_t j) const {
  return j < spreads_.size() ? options_->penalty / total_ * inverse_spreads_[j] * inverse_spreads_[j] : 0;
}

Vector LogLoss::position_of(const LinearModel* model) const {
  Vector position(width() * outputs());
  for (std::size_t k = 0; model != nullptr && k < outputs(); ++k) {
    for (std::size_t j = 0; j < spreads_.size(); ++j)
      position[k * width() + j] = model->coefficients(j, k) * spreads_[j];
    position[k * width() + spreads_.size()] = model->intercepts[k] + dot(centres_, model->coefficients.column(k));
  }
  return position;
}

LinearModel LogLoss::model_at(const Vector& position) const {
  LinearModel model{.coefficients = Dense(spreads_.size(), outputs()), .penalty = options_->penalty};
  for (std::size_t k = 0; k < outputs(); ++k) {
    for (std::size_t j = 0; j < spreads_.size(); ++j)
      model.coefficients(j, k) = position[k * width() + j] / spreads_[j];
    model.intercepts.push_back(position[k * width() + spreads_.size()] - dot(centres_, model.coefficients.column(k)));
  }
  // Only their differences matter.
  const double mean = outputs() > 1 ? Moments(model.intercepts).mean() : 0;
  for (double& intercept : model.intercepts) intercept -= mean;
  return model;
}

// A block is read from memory once, for both its predictions and its gradient.
Vector LogLoss::dense_gradient(const Vector& position) {
  const std::size_t size = position.size();
  const std::size_t parts = std::min<std::size_t>(blocks(), 32);
  Dense sums(size + 1, parts);  // Each part's gradient, and its loss.
  job_->sized_for(rows() * (width() + 30) * outputs() / 16).for_each(parts, [&](std::size_t part) {
    Reals room(block_rows_ * outputs());
    for (std::size_t index = part * blocks() / parts; index < (part + 1) * blocks() / parts; ++index) {
      const ConstPanel cells = block(index);
      const std::size_t first = index * block_rows_;
      const Panel shares = panel_of(shares_).with_rows(first, cells.rows);
      const Panel slopes{room.writable(), cells.rows, outputs()};
      multiply(cells, Form::plain, {position.data(), width(), outputs()}, Form::plain, shares);
      sums(size, part) += to_probabilities(shares, &labels_[first], &weights_[first], slopes);
      multiply(cells, Form::transposed, slopes, Form::plain, {sums.column(part).data(), width(), outputs()}, 1);
    }
  });
  Vector gradient(size + 1);
  combine(sums.view().columns, Vector(parts, 1), gradient);
  return gradient;
}

Vector LogLoss::sparse_gradient(const Vector& position) {
  const std::size_t features = spreads_.size();
  Dense coefficients(features, outputs());
  for (std::size_t k = 0; k < outputs(); ++k)
    std::ranges::transform(std::span(position).subspan(k * width(), features), spreads_, coefficients.column(k).begin(),
                           std::divides());
  shares_ = sparse_->times(panel_of(coefficients), *job_);
  for (std::size_t k = 0; k < outputs(); ++k)
    stretch(shares_.column(k), 1, position[k * width() + features], shares_.column(k).data());
  Dense slopes(rows(), outputs());
  Vector gradient(position.size() + 1);
  gradient.back() = to_probabilities(panel_of(shares_), labels_.data(), weights_.data(), panel_of(slopes));
  const Dense sums = sparse_->transposed_times(panel_of(slopes), *job_);
  for (std::size_t k = 0; k < outputs(); ++k) {
    std::ranges::transform(sums.column(k), spreads_, &gradient[k * width()], std::divides());
    if (options_->has_intercept) gradient[k * width() + features] = deviations_from(slopes.column(k), 1, 0).sum;
  }
  return gradient;
}

LogLoss::Point LogLoss::at(Vector position) {
  const std::size_t size = position.size();
  Point point{.gradient = sparse_ ? sparse_gradient(position) : dense_gradient(position), .slope = Vector(size)};
  point.position = std::move(position);
  point.loss = point.gradient.back();
  point.gradient.pop_back();
  const double l1 = options_->l1_penalty / total_;
  for (std::size_t j = 0; j < width(); ++j) {
    const double l2 = stiffness(j);
    const double kink = j < spreads_.size() ? l1 * inverse_spreads_[j] : 0;
    for (std::size_t i = j; i < size; i += width()) {
      const double entry = point.position[i];
      const double smooth = point.gradient[i] += l2 * entry;
      point.loss += l2 * entry * entry / 2 + kink * std::abs(entry);
      point.slope[i] = smooth + (entry != 0 ? std::copysign(kink, entry) : -std::clamp(smooth, -kink, kink));
    }
  }
  return point;
}

// Rows are drawn at even steps through their summed weights, so those near a boundary are all there.
Dense LogLoss::weighted_products(const Vector& weights, std::size_t sample) const {
  const double step = sample < rows() ? std::reduce(weights.begin(), weights.end()) / static_cast<double>(sample) : 0;
  std::vector<std::size_t> starts;  // Of each drawn row's cells.
  std::vector<std::size_t> steps;
  Vector roots;
  double owed = 0;
  for (std::size_t index = 0; index < blocks(); ++index) {
    const std::size_t count = block(index).rows;
    for (std::size_t row = 0; row < count; ++row) {
      double weight = weights[index * block_rows_ + row];
      if (weight < step) weight = (owed += weight) >= step ? (owed -= step, step) : 0;
      if (weight == 0) continue;
      starts.push_back(index * block_rows_ * width() + row);
      steps.push_back(count);
      roots.push_back(std::sqrt(weight));
    }
  }
  const auto fill = [&](std::size_t first, Panel out) {
    for (std::size_t j = 0; j < out.width; ++j) {
      for (std::size_t i = first; double& cell : out.column(j)) {
        cell = roots[i] * cells_[starts[i] + j * steps[i]];
        ++i;
      }
    }
  };
  return gram({roots.size(), width(), fill}, *job_);
}

std::size_t LogLoss::sample_rows() const { return std::min(rows(), std::max<std::size_t>(2000, 60 * width())); }

std::size_t LogLoss::class_curvature_cost() const {
  return 2 + (sample_rows() + width()) * width() / (8 * rows() * outputs());
}

std::optional<DenseCholesky> LogLoss::class_curvature() const {
  Vector weights(rows());
  for (std::size_t k = 0; k < outputs(); ++k) {
    const double share = 1 / static_cast<double>(std::max<std::size_t>(1, outputs() - 1));
    for (std::size_t row = 0; row < rows(); ++row)
      weights[row] += shares_(row, k) * (1 - shares_(row, k)) * weights_[row] * share;
  }
  Dense products = weighted_products(weights, sample_rows());
  // A sample may have missed the few rows of a rare feature.
  const double least = (sample_rows() < rows() ? 0.05 : 1e-6) * std::reduce(weights.begin(), weights.end());
  for (std::size_t j = 0; j < width(); ++j)
    products(j, j) = std::max(products(j, j) * (1 + 1e-8) + stiffness(j), least);
  return DenseCholesky::of(std::move(products), *job_);
}

std::optional<DenseCholesky> LogLoss::curvature() const {
  Dense hessian(width() * outputs(), width() * outputs());
  const auto cell = [&](std::size_t k, std::size_t i, std::size_t other, std::size_t j) -> double& {
    return hessian(k * width() + i, other * width() + j);
  };
  Vector weights(rows());
  for (std::size_t k = 0; k < outputs(); ++k) {
    for (std::size_t other = 0; other <= k; ++other) {
      for (std::size_t row = 0; row < rows(); ++row) {
        // 1 − p is summed from the other classes, which keeps its digits.
        double rest = outputs() == 1 ? 1 - shares_(row, 0) : 0;
        for (std::size_t c = 0; k == other && c < outputs(); ++c) rest += c == k ? 0 : shares_(row, c);
        weights[row] = shares_(row, k) * (k == other ? rest : shares_(row, other)) * weights_[row];
      }
      const Dense products = weighted_products(weights, rows());
      for (std::size_t j = 0; j < width(); ++j) {
        for (std::size_t i = 0; i < width(); ++i) cell(k, i, other, j) = k == other ? products(i, j) : -products(i, j);
      }
    }
    for (std::size_t j = 0; j < width(); ++j) cell(k, j, k, j) += stiffness(j);
  }
  // Moving a feature's coefficients for all the classes at once would be left to rounding, so it is made stiff.
  for (std::size_t j = 0; outputs() > 1 && j < width(); ++j) {
    const double added = cell(0, j, 0, j);
    for (std::size_t k = 0; k < outputs(); ++k) {
      for (std::size_t other = 0; other <= k; ++other) cell(k, j, other, j) += added;
    }
  }
  // Without a penalty, the loss is flat along columns that are constant or dependent.
  for (std::size_t i = 0; i < hessian.rows(); ++i) hessian(i, i) = hessian(i, i) > 0 ? hessian(i, i) * (1 + 1e-11) : 1;
  return DenseCholesky::of(std::move(hessian), *job_);
}

Vector LogLoss::with_least_penalty(Vector position) const {
  const auto classes = static_cast<double>(outputs());
  Vector own(outputs());
  for (std::size_t j = 0; j < spreads_.size(); ++j) {
    for (std::size_t k = 0; k < outputs(); ++k) own[k] = position[k * width() + j];
    std::ranges::sort(own);
    // The penalty's slope rises with the shift, and jumps at each coefficient.
    const double mean = Moments(own).mean();
    const double l2 = options_->penalty / spreads_[j] * classes;
    const auto l1_above = [&](std::size_t k) { return options_->l1_penalty * (2 * static_cast<double>(k) - classes); };
    std::size_t k = 0;
    while (k + 1 < outputs() && l1_above(k + 1) + l2 * (own[k] - mean) < 0) ++k;
    const double shift = l2 > 0 ? std::min(own[k], mean - l1_above(k) / l2) : own[k];
    for (k = 0; k < outputs(); ++k) position[k * width() + j] -= shift;
  }
  return position;
}

}  // namespace tamis
