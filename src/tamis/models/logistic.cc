#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/models/linear.h"
#include "tamis/stats/products.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

void add_scaled(Vector& to, double factor, const Vector& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

// Turns decision values into probabilities, in place; with one column, that of the second class. Returns the summed
// log loss, if there are labels.
double to_probabilities(Dense& values, const Labels* labels) {
  double loss = 0;
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const std::size_t label = labels != nullptr ? labels->class_at(row) : 0;
    if (values.width() == 1) {
      const double value = values(row, 0);
      const double odds = std::exp(-std::abs(value));
      values(row, 0) = (value > 0 ? 1 : odds) / (1 + odds);
      loss += std::log(1 + odds) + std::max(0.0, label == 1 ? -value : value);
      continue;
    }
    double top = values(row, 0);
    for (std::size_t k = 1; k < values.width(); ++k) top = std::max(top, values(row, k));
    loss += top - values(row, label);
    double sum = 0;
    for (std::size_t k = 0; k < values.width(); ++k) sum += values(row, k) = std::exp(values(row, k) - top);
    for (std::size_t k = 0; k < values.width(); ++k) values(row, k) /= sum;
    loss += std::log(sum);
  }
  return loss;
}

// The mean loss as a function of one vector: the coefficients, class by class, and then the intercepts.
struct Objective {
  const Matrix* x;
  const Labels* labels;
  double penalty;
  const Job* job;
  std::size_t outputs = labels->classes == 2 ? 1 : labels->classes;

  struct Point {
    Vector position;
    Vector gradient;
    double loss = 0;
  };

  LinearModel model_at(const Vector& position) const {
    const auto intercepts = position.end() - static_cast<std::ptrdiff_t>(outputs);
    LinearModel model{Dense(x->width(), outputs), {intercepts, position.end()}, penalty};
    model.coefficients.values().assign(position.begin(), intercepts);
    return model;
  }

  Point at(Vector position) const {
    const LinearModel model = model_at(position);
    const Vector& coefficients = model.coefficients.values();
    Dense errors = decision_values(model, *x, *job);
    const double loss = to_probabilities(errors, labels) + penalty * dot(coefficients, coefficients) / 2;
    for (std::size_t row = 0; row < x->rows; ++row) {
      errors(row, outputs == 1 ? 0 : labels->class_at(row)) -= outputs == 1 ? labels->values[row] : 1;
    }
    Vector gradient = std::move(cross_products(*x, errors.view(), *job).values());
    add_scaled(gradient, penalty, coefficients);
    for (std::size_t k = 0; k < outputs; ++k) {
      gradient.push_back(std::accumulate(errors.column(k).begin(), errors.column(k).end(), 0.0));
    }
    const auto rows = static_cast<double>(x->rows);
    for (double& slope : gradient) slope /= rows;
    return {std::move(position), std::move(gradient), loss / rows};
  }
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
  constexpr int kMostSteps = 20'000;
  if (labels.classes < 2) fail("logistic regression needs two classes");
  const Objective objective{&x, &labels, options.penalty, &job};
  Vector start((x.width() + 1) * objective.outputs);
  if (options.start != nullptr) {
    std::ranges::copy(options.start->intercepts,
                      std::ranges::copy(options.start->coefficients.values(), start.begin()).out);
  }
  Objective::Point point = objective.at(std::move(start));
  Curvature curvature;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    if (std::ranges::all_of(point.gradient, [&](double slope) { return std::abs(slope) <= options.tolerance; })) {
      return objective.model_at(point.position);
    }
    const Vector direction = curvature.newton_step(point.gradient);
    const double descent = dot(direction, point.gradient);
    Objective::Point next;
    // The loss is convex, so it has also fallen if it still slopes down. That test outlasts the loss's own digits.
    for (int halvings = 0; halvings < 60; ++halvings) {
      const double length = std::ldexp(1.0, -halvings);
      Vector position = point.position;
      add_scaled(position, -length, direction);
      next = objective.at(std::move(position));
      if (next.loss <= point.loss - 1e-4 * length * descent || dot(direction, next.gradient) >= 0) break;
    }
    Vector step = next.position;
    Vector change = next.gradient;
    add_scaled(step, -1, point.position);
    add_scaled(change, -1, point.gradient);
    curvature.remember(std::move(step), std::move(change));
    point = std::move(next);
  }
  fail("logistic regression did not converge in {} steps; scale the columns first", kMostSteps);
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
