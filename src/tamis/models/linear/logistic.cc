#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/cholesky.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

void add_scaled(Vector& to, double factor, const Vector& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

// Turns decision values into probabilities, in place; with one column, that of the second class. Returns the summed
// log loss, if there are labels.
double to_probabilities(Dense& values, const Labels* labels, std::span<const double> weights = {}) {
  double loss = 0;
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const std::size_t label = labels != nullptr ? labels->class_at(row) : 0;
    const double weight = weights.empty() ? 1 : weights[row];
    if (values.width() == 1) {
      const double value = values(row, 0);
      const double odds = std::exp(-std::abs(value));
      values(row, 0) = (value > 0 ? 1 : odds) / (1 + odds);
      loss += weight * (std::log(1 + odds) + std::max(0.0, label == 1 ? -value : value));
      continue;
    }
    double top = values(row, 0);
    for (std::size_t k = 1; k < values.width(); ++k) top = std::max(top, values(row, k));
    const double shortfall = top - values(row, label);
    double sum = 0;
    for (std::size_t k = 0; k < values.width(); ++k) sum += values(row, k) = std::exp(values(row, k) - top);
    for (std::size_t k = 0; k < values.width(); ++k) values(row, k) /= sum;
    loss += weight * (shortfall + std::log(sum));
  }
  return loss;
}

// The mean loss as a function of one vector: the coefficients, class by class, and then the intercepts. They are those
// of columns that are centred and brought to about unit curvature, so that units and offsets do not slow the search.
class Objective {
 public:
  struct Point {
    Vector position;
    Vector gradient;  // Of the smooth part.
    Vector slope;     // The least of the whole loss's subgradients.
    double loss = 0;
  };

  Objective(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job)
      : cells_(x.rows, x.width()),
        labels_(labels),
        options_(&options),
        job_(&job),
        outputs_(labels.classes == 2 ? 1 : labels.classes),
        total_(options.weights.empty() ? static_cast<double>(x.rows)
                                       : std::reduce(options.weights.begin(), options.weights.end())) {
    for (std::size_t j = 0; j < x.width(); ++j) {
      const Moments moments(x.column(j));
      centres_.push_back(options.has_intercept ? moments.mean() : 0);
      const double size =
          std::hypot(moments.deviation(), moments.mean() - centres_[j], 2 * std::sqrt(options.penalty / total_));
      spreads_.push_back(size > 0 ? size : 1);
      standardise(x.column(j), centres_[j], spreads_[j], cells_.column(j).data());
    }
  }

  std::size_t penalised() const { return options_->l1_penalty > 0 ? cells_.width() * outputs_ : 0; }

  Vector position_of(const LinearModel* model) const {
    Vector position((cells_.width() + 1) * outputs_);
    for (std::size_t k = 0; model != nullptr && k < outputs_; ++k) {
      for (std::size_t j = 0; j < cells_.width(); ++j)
        position[k * cells_.width() + j] = model->coefficients(j, k) * spreads_[j];
      position[outputs_ * cells_.width() + k] = model->intercepts[k] + dot(centres_, model->coefficients.column(k));
    }
    return position;
  }

  LinearModel model_at(const Vector& position) const {
    LinearModel model = own_model(position);
    for (std::size_t k = 0; k < outputs_; ++k) {
      for (std::size_t j = 0; j < cells_.width(); ++j) model.coefficients(j, k) /= spreads_[j];
      model.intercepts[k] -= dot(centres_, model.coefficients.column(k));
    }
    // Only their differences matter.
    const double mean = outputs_ > 1 ? Moments(model.intercepts).mean() : 0;
    for (double& intercept : model.intercepts) intercept -= mean;
    return model;
  }

  Point at(Vector position) const {
    const std::span<const double> weights = options_->weights;
    Dense errors = decision_values(own_model(position), cells_.view(), *job_);
    Point point{std::move(position), {}, {}, to_probabilities(errors, &labels_, weights) / total_};
    for (std::size_t row = 0; row < errors.rows(); ++row) {
      errors(row, outputs_ == 1 ? 0 : labels_.class_at(row)) -= outputs_ == 1 ? labels_.values[row] : 1;
      for (std::size_t k = 0; k < outputs_; ++k) errors(row, k) *= (weights.empty() ? 1 : weights[row]) / total_;
    }
    point.gradient = std::move(cross_products(cells_.view(), errors.view(), *job_).values());
    for (std::size_t i = 0; i < point.gradient.size(); ++i) {
      const double spread = spreads_[i % spreads_.size()];
      const double coefficient = point.position[i] / spread;
      const double kink = options_->l1_penalty / total_ / spread;
      const double smooth = point.gradient[i] += options_->penalty / total_ * coefficient / spread;
      point.loss +=
          (options_->penalty * coefficient * coefficient / 2 + options_->l1_penalty * std::abs(coefficient)) / total_;
      point.slope.push_back(smooth +
                            (coefficient != 0 ? std::copysign(kink, coefficient) : -std::clamp(smooth, -kink, kink)));
    }
    for (std::size_t k = 0; k < outputs_; ++k) {
      point.gradient.push_back(options_->has_intercept ? std::reduce(errors.column(k).begin(), errors.column(k).end())
                                                       : 0);
      point.slope.push_back(point.gradient.back());
    }
    return point;
  }

  // The gradient times the inverse of the exact curvature, where there is no L1 penalty.
  Vector newton_step(const Point& point) const {
    const Dense hessian = hessian_at(point.position);
    Cholesky factor;
    for (std::size_t i = 0; i < hessian.rows(); ++i) {
      Vector products(hessian.column(i).begin(), hessian.column(i).begin() + static_cast<std::ptrdiff_t>(i) + 1);
      // Without a penalty, the loss is flat along columns that are constant or dependent.
      products.back() = products.back() > 0 ? products.back() * (1 + 1e-11) : 1;
      factor.add(std::move(products), true);
      job_->check();
    }
    return factor.solve(point.gradient);
  }

  // Moving a feature's coefficients for all the classes at once changes only the penalty, and has no curvature to guide
  // the search. This takes each feature to the least penalty.
  Vector with_least_penalty(Vector position) const {
    const std::size_t width = cells_.width();
    const auto classes = static_cast<double>(outputs_);
    Vector own(outputs_);
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t k = 0; k < outputs_; ++k) own[k] = position[k * width + j];
      std::ranges::sort(own);
      // The penalty's slope rises with the shift, and jumps at each coefficient.
      const double mean = Moments(own).mean();
      const double l2 = options_->penalty / spreads_[j] * classes;
      const auto l1_above = [&](std::size_t k) {
        return options_->l1_penalty * (2 * static_cast<double>(k) - classes);
      };
      std::size_t k = 0;
      while (k + 1 < outputs_ && l1_above(k + 1) + l2 * (own[k] - mean) < 0) ++k;
      const double shift = l2 > 0 ? std::min(own[k], mean - l1_above(k) / l2) : own[k];
      for (k = 0; k < outputs_; ++k) position[k * width + j] -= shift;
    }
    return position;
  }

 private:
  Dense hessian_at(const Vector& position) const {
    Dense shares = decision_values(own_model(position), cells_.view(), *job_);
    to_probabilities(shares, nullptr);
    const std::size_t width = cells_.width();
    const Vector ones(cells_.rows(), 1);
    Matrix columns = cells_.view();
    if (options_->has_intercept) columns.columns.push_back(ones.data());
    const auto place = [&](std::size_t j, std::size_t k) { return j < width ? k * width + j : outputs_ * width + k; };
    Dense hessian(position.size(), position.size());
    Dense weighted(cells_.rows(), columns.width());
    for (std::size_t k = 0; k < outputs_; ++k) {
      for (std::size_t other = 0; other <= k; ++other) {
        Vector weights(cells_.rows());
        for (std::size_t row = 0; row < weights.size(); ++row) {
          // 1 − p is summed from the other classes, which keeps its digits.
          double rest = outputs_ == 1 ? 1 - shares(row, 0) : 0;
          for (std::size_t c = 0; c < outputs_; ++c) rest += c == k ? 0 : shares(row, c);
          weights[row] = shares(row, k) * (k == other ? rest : -shares(row, other)) *
                         (options_->weights.empty() ? 1 : options_->weights[row]) / total_;
        }
        for (std::size_t j = 0; j < columns.width(); ++j)
          std::ranges::transform(columns.column(j), weights, weighted.column(j).begin(), std::multiplies());
        const Dense block = cross_products(columns, weighted.view(), *job_);
        for (std::size_t j = 0; j < block.width(); ++j) {
          for (std::size_t i = 0; i < block.rows(); ++i)
            hessian(place(i, k), place(j, other)) = hessian(place(j, other), place(i, k)) = block(i, j);
        }
      }
      for (std::size_t j = 0; j < width; ++j)
        hessian(place(j, k), place(j, k)) += options_->penalty / total_ / spreads_[j] / spreads_[j];
    }
    // Moving a feature's coefficients for all the classes at once would be left to rounding, so it is made stiff.
    for (std::size_t j = 0; outputs_ > 1 && j < columns.width(); ++j) {
      const double stiffness = hessian(place(j, 0), place(j, 0));
      for (std::size_t k = 0; k < outputs_; ++k) {
        for (std::size_t other = 0; other < outputs_; ++other) hessian(place(j, k), place(j, other)) += stiffness;
      }
    }
    return hessian;
  }

  LinearModel own_model(const Vector& position) const {
    const auto intercepts = position.end() - static_cast<std::ptrdiff_t>(outputs_);
    LinearModel model{Dense(cells_.width(), outputs_), {intercepts, position.end()}, options_->penalty};
    model.coefficients.values().assign(position.begin(), intercepts);
    return model;
  }

  Dense cells_;
  Labels labels_;
  const LogisticOptions* options_;
  const Job* job_;
  std::size_t outputs_;
  double total_;
  Vector centres_;
  Vector spreads_;
};

// The inverse curvature of limited-memory BFGS (Nocedal, 1980).
class Curvature {
 public:
  void remember(Vector step, Vector change) {
    const double product = dot(step, change);
    if (product <= 0) return;
    if (history_.size() == kMemory) history_.pop_back();
    history_.push_front({std::move(step), std::move(change), product});
  }

  Vector newton_step(Vector direction) const {
    Vector factors;
    for (const Pair& pair : history_) {
      factors.push_back(dot(pair.step, direction) / pair.product);
      add_scaled(direction, -factors.back(), pair.change);
    }
    const double scale = history_.empty() ? 1 / std::max(1.0, std::sqrt(dot(direction, direction)))
                                          : history_[0].product / dot(history_[0].change, history_[0].change);
    for (double& value : direction) value *= scale;
    for (std::size_t i = history_.size(); i-- > 0;) {
      const Pair& pair = history_[i];
      add_scaled(direction, factors[i] - dot(pair.change, direction) / pair.product, pair.step);
    }
    return direction;
  }

 private:
  static constexpr std::size_t kMemory = 20;
  struct Pair {
    Vector step;
    Vector change;
    double product;
  };
  std::deque<Pair> history_;
};

}  // namespace

LinearModel fit_logistic(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job) {
  constexpr std::size_t kMostSteps = 20'000;
  if (labels.classes < 2) fail("logistic regression needs two classes");
  const Objective objective(x, labels, options, job);
  Objective::Point point = objective.at(objective.position_of(options.start));
  Curvature curvature;
  // Where classes are separable and units differ widely, the remembered curvature makes little headway. The exact one
  // takes over once the search has cost about as much as that will.
  constexpr std::size_t kLargestHessian = 4000;
  constexpr std::size_t kMostExactSteps = 500;
  const std::size_t size = point.position.size();
  const std::size_t first_exact = objective.penalised() == 0 && size <= kLargestHessian
                                      ? std::min(200 + 10 * size, kMostSteps - kMostExactSteps)
                                      : kMostSteps;
  const std::size_t most_steps = std::min(kMostSteps, first_exact + kMostExactSteps);
  for (std::size_t steps = 0; steps < most_steps; ++steps) {
    if (std::ranges::all_of(point.slope, [&](double slope) { return std::abs(slope) <= options.tolerance; })) {
      LinearModel model = objective.model_at(point.position);
      model.iterations = steps + 1;
      return model;
    }
    if (labels.classes > 2 && (objective.penalised() > 0 ? steps % 200 == 199 : steps == first_exact))
      point = objective.at(objective.with_least_penalty(point.position));
    // With an L1 penalty, a step stays in one orthant (Andrew and Gao, 2007), and leaves alone the zeros that are
    // content.
    const auto is_held = [&](std::size_t i) {
      return i < objective.penalised() && point.position[i] == 0 && point.slope[i] == 0;
    };
    const Vector direction = steps < first_exact ? curvature.newton_step(point.slope) : objective.newton_step(point);
    Objective::Point next;
    Vector step;
    for (int halvings = 0; halvings < 60; ++halvings) {
      Vector position = point.position;
      add_scaled(position, -std::ldexp(1.0, -halvings), direction);
      for (std::size_t i = 0; i < objective.penalised(); ++i) {
        if (position[i] * (point.position[i] != 0 ? point.position[i] : -point.slope[i]) <= 0) position[i] = 0;
      }
      next = objective.at(step = position);
      add_scaled(step, -1, point.position);
      // The loss is convex, so it has also fallen if it still slopes down. That test outlasts the loss's own digits.
      const double start_slope = dot(step, point.slope);
      if (start_slope < 0 && (next.loss <= point.loss + 1e-4 * start_slope ||
                              start_slope + dot(step, next.gradient) - dot(step, point.gradient) <= 0))
        break;
    }
    Vector change = next.gradient;
    for (std::size_t i = 0; i < change.size(); ++i) change[i] = is_held(i) ? 0 : change[i] - point.gradient[i];
    curvature.remember(std::move(step), std::move(change));
    point = std::move(next);
    job.check();
  }
  fail("logistic regression did not converge in {} steps", most_steps);
}

Dense class_probabilities(const LinearModel& model, const Matrix& x, const Job& job) {
  Dense values = decision_values(model, x, job);
  to_probabilities(values, nullptr);
  if (values.width() > 1) return values;
  Dense both(x.rows, 2);
  for (std::size_t row = 0; row < x.rows; ++row) {
    both(row, 0) = 1 - values(row, 0);
    both(row, 1) = values(row, 0);
  }
  return both;
}

}  // namespace tamis
