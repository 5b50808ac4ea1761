// Logistic regression, by a quasi-Newton search.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear.h"
#include "tamis/models/linear/log_loss.h"
#include "tamis/models/linear/softmax.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

constexpr std::size_t kLargestHessian = 4000;

// The inverse curvature of limited-memory BFGS (Nocedal, 1980).
class Curvature {
 public:
  // What the remembered steps correct: this for each class of `width` entries, in place of the identity.
  void start_from(std::optional<DenseCholesky> of_class, std::size_t width, bool keeps_steps) {
    of_class_ = std::move(of_class);
    width_ = width;
    if (!keeps_steps) history_.clear();
  }

  void remember(Vector step, Vector change) {
    const double product = dot(step, change);
    if (product <= 0) return;
    if (history_.size() == (step.size() > kLongPosition ? kMemory / 4 : kMemory)) history_.pop_back();
    history_.push_front({std::move(step), std::move(change), product});
  }

  Vector newton_step(Vector direction) const {
    Vector factors;
    for (const Pair& pair : history_) {
      factors.push_back(dot(pair.step, direction) / pair.product);
      add_scaled(direction, -factors.back(), pair.change);
    }
    const double scale = !history_.empty() ? history_[0].product / dot(history_[0].change, solved(history_[0].change))
                         : of_class_       ? 1
                                           : 1 / std::max(1.0, std::sqrt(dot(direction, direction)));
    direction = solved(std::move(direction));
    for (double& value : direction) value *= scale;
    for (std::size_t i = history_.size(); i-- > 0;) {
      const Pair& pair = history_[i];
      add_scaled(direction, factors[i] - dot(pair.change, direction) / pair.product, pair.step);
    }
    return direction;
  }

 private:
  static constexpr std::size_t kMemory = 20;
  static constexpr std::size_t kLongPosition = 4000;  // Going through the memory then costs more than the loss does.

  struct Pair {
    Vector step;
    Vector change;
    double product;
  };

  Vector solved(Vector vector) const {
    if (of_class_) of_class_->solve({vector.data(), width_, vector.size() / width_});
    return vector;
  }

  std::deque<Pair> history_;
  std::optional<DenseCholesky> of_class_;
  std::size_t width_ = 1;
};

// Halves a step against `direction` until the loss falls. With an L1 penalty, it stays in one orthant (Andrew and Gao,
// 2007).
LogLoss::Point search_line(LogLoss& loss, const LogLoss::Point& point, const Vector& direction) {
  LogLoss::Point next;
  for (int halvings = 0; halvings < 60; ++halvings) {
    Vector step = point.position;
    add_scaled(step, -std::ldexp(1.0, -halvings), direction);
    for (std::size_t i = 0; loss.has_kink(0) && i < step.size(); ++i) {
      if (loss.has_kink(i) && step[i] * (point.position[i] != 0 ? point.position[i] : -point.slope[i]) <= 0)
        step[i] = 0;
    }
    next = loss.at(step);
    add_scaled(step, -1, point.position);
    // The loss is convex, so it has also fallen if it still slopes down. That test outlasts the loss's own digits.
    const double start_slope = dot(step, point.slope);
    if (start_slope < 0 && (next.loss <= point.loss + 1e-4 * start_slope ||
                            start_slope + dot(step, next.gradient) - dot(step, point.gradient) <= 0))
      break;
  }
  return next;
}

template <class Cells>
LinearModel minimise(const Cells& x, const Labels& labels, const LogisticOptions& options, const Job& job) {
  constexpr std::size_t kMostSteps = 20'000;
  if (labels.classes < 2) fail("logistic regression needs two classes");
  LogLoss loss(x, labels, options, job);
  LogLoss::Point point = loss.at(loss.position_of(options.start));
  const bool is_smooth = options.l1_penalty == 0;
  Curvature curvature;
  // The curvature of a class is found again ever more rarely, and never at more cost than the steps between.
  const std::size_t cost = loss.class_curvature_cost();
  std::size_t next_estimate =
      is_smooth && loss.has_curvature() && loss.width() <= kLargestHessian / 2 ? cost - 2 : kMostSteps;
  // Where classes are separable and units differ widely, the remembered curvature makes little headway. The exact one
  // takes over once the search has cost about as much as that will.
  constexpr std::size_t kMostExactSteps = 500;
  const std::size_t size = point.position.size();
  const std::size_t first_exact = is_smooth && loss.has_curvature() && size <= kLargestHessian
                                      ? std::min(200 + 10 * size, kMostSteps - kMostExactSteps)
                                      : kMostSteps;
  const std::size_t most_steps = std::min(kMostSteps, first_exact + kMostExactSteps);
  for (std::size_t steps = 0; steps < most_steps; ++steps) {
    if (std::ranges::all_of(point.slope, [&](double slope) { return std::abs(slope) <= options.tolerance; })) {
      LinearModel model = loss.model_at(point.position);
      model.iterations = steps + 1;
      return model;
    }
    if (labels.classes > 2 && (is_smooth ? steps == first_exact : steps % 200 == 199))
      point = loss.at(loss.with_least_penalty(point.position));
    if (steps == next_estimate && steps < first_exact) {
      curvature.start_from(loss.class_curvature(), loss.width(), labels.classes > 2);
      next_estimate += std::max(cost, steps / 2);
    }
    const std::optional<DenseCholesky> exact = steps < first_exact ? std::nullopt : loss.curvature();
    Vector direction = exact ? point.slope : curvature.newton_step(point.slope);
    if (exact) exact->solve(as_panel(direction));
    LogLoss::Point next = search_line(loss, point, direction);
    Vector step = next.position;
    Vector change = next.gradient;
    add_scaled(step, -1, point.position);
    add_scaled(change, -1, point.gradient);
    // A step leaves alone the zeros that are content.
    for (std::size_t i = 0; !is_smooth && i < size; ++i) {
      if (point.position[i] == 0 && point.slope[i] == 0 && loss.has_kink(i)) change[i] = 0;
    }
    curvature.remember(std::move(step), std::move(change));
    point = std::move(next);
    job.check();
  }
  fail("logistic regression did not converge in {} steps", most_steps);
}

}  // namespace

LinearModel fit_logistic(const Matrix& x, const Labels& labels, const LogisticOptions& options, const Job& job) {
  return minimise(x, labels, options, job);
}

LinearModel fit_logistic(const SparseMatrix& x, const Labels& labels, const LogisticOptions& options, const Job& job) {
  return minimise(x, labels, options, job);
}

Dense class_probabilities(const LinearModel& model, const Matrix& x, const Job& job) {
  Dense values = decision_values(model, x, job);
  to_probabilities(panel_of(values));
  if (values.width() > 1) return values;
  Dense both(x.rows, 2);
  for (std::size_t row = 0; row < x.rows; ++row) {
    both(row, 0) = 1 - values(row, 0);
    both(row, 1) = values(row, 0);
  }
  return both;
}

}  // namespace tamis
