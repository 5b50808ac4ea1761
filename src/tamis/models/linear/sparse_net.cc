// The Lasso and the elastic net of a sparse matrix.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear/sparse_design.h"
#include "tamis/models/linear/weights.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

// The elastic net of one target. Sweeps of coordinate descent (Friedman, Hastie and Tibshirani, 2010) find the support,
// and conjugate gradients then solve for it, which takes far fewer steps where columns are alike.
class SparseNet {
 public:
  // A solve ends when no coordinate moves the fit by more than `tolerance` times the target's deviation.
  SparseNet(const SparseDesign& design, bool is_positive, double tolerance, Job job)
      : design_(&design),
        cells_{.by_column = design.x.by_column},
        means_(design.means),
        is_positive_(is_positive),
        tolerance_(tolerance * std::sqrt(design.squares.back() / design.total_weight)),
        job_(std::move(job)),
        shares_(design.x.rows()),
        coefficients_(design.x.width()),
        everything_(design.x.width()) {
    centre_offset_columns(cells_, means_);
    fit_.values.resize(shares_.size());
    for (std::size_t row = 0; row < shares_.size(); ++row) {
      shares_[row] = (design.weights.empty() ? 1 : design.weights[row]) / design.total_weight;
      fit_.values[row] = design.targets(row, 0) - design.means.back();
    }
    weighted_ = Reals::generate(cells_.by_column.start(cells_.by_column.count()), [&](std::size_t i) {
      return cells_.by_column.values[i] * shares_[cells_.by_column.places[i]];
    });
    std::iota(everything_.begin(), everything_.end(), 0);
    std::erase_if(everything_, [&](std::size_t j) { return design.squares[j] == 0; });
  }

  double largest_penalty() const {
    double largest = 0;
    for (const std::size_t j : everything_)
      largest = std::max(largest, is_positive_ ? product(j, fit_) : std::abs(product(j, fit_)));
    return largest;
  }

  // Returns the number of rounds.
  std::size_t solve(double l1, double l2) {
    constexpr std::size_t kMostRounds = 20'000;
    std::tie(l1_, l2_) = std::pair(l1, l2);
    for (std::size_t round = 1; round <= kMostRounds; ++round) {
      job_.check();
      if (sweep(everything_) <= tolerance_) return round;
      if (sweep(support()) > tolerance_) solve_support(std::min<std::size_t>(8 * round, 100));
    }
    fail("the Lasso did not converge at the penalty {}", l1);
  }

  const Vector& coefficients() const { return coefficients_; }
  double residual(std::size_t row) const { return fit_.values[row] - fit_.mean; }

 private:
  // A combination of columns, which is centred only when it is read.
  struct Combination {
    Vector values;
    double mean = 0;
  };

  double curvature(std::size_t j) const { return design_->squares[j] / design_->total_weight; }

  double product(std::size_t j, const Combination& with) const {
    double sum = 0;
    for (std::size_t i = cells_.by_column.start(j), end = cells_.by_column.start(j + 1); i < end; ++i)
      sum += weighted_[i] * with.values[cells_.by_column.places[i]];
    return sum - means_[j] * with.mean;
  }

  void add(std::size_t j, double factor, Combination& to) const {
    double* values = to.values.data();
    for (std::size_t i = cells_.by_column.start(j), end = cells_.by_column.start(j + 1); i < end; ++i)
      values[cells_.by_column.places[i]] += factor * cells_.by_column.values[i];
    to.mean += factor * means_[j];
  }

  std::vector<std::size_t> support() const {
    std::vector<std::size_t> columns;
    std::ranges::copy_if(everything_, std::back_inserter(columns),
                         [&](std::size_t j) { return coefficients_[j] != 0; });
    return columns;
  }

  // Returns the largest move.
  double sweep(std::span<const std::size_t> columns) {
    double largest = 0;
    for (const std::size_t j : columns) {
      const double pull = product(j, fit_) + curvature(j) * coefficients_[j];
      if (coefficients_[j] == 0 && std::abs(pull) <= l1_) continue;
      const double best =
          (std::max(0.0, pull - l1_) + (is_positive_ ? 0 : std::min(0.0, pull + l1_))) / (curvature(j) + l2_);
      const double move = best - std::exchange(coefficients_[j], best);
      if (move != 0) add(j, -move, fit_);
      largest = std::max(largest, std::abs(move) * std::sqrt(curvature(j)));
    }
    return largest;
  }

  Combination combination_of(std::span<const std::size_t> columns, const Vector& factors) const {
    Combination sum{Vector(shares_.size())};
    for (std::size_t i = 0; i < columns.size(); ++i) add(columns[i], factors[i], sum);
    return sum;
  }

  // Towards the minimum for the support's signs.
  Vector newton_step(std::span<const std::size_t> columns, Vector pull, std::size_t most_steps) const {
    Vector step(columns.size());
    Vector direction(columns.size());
    Vector image(columns.size());
    double first = 0;
    double last = 0;
    for (std::size_t turn = 0; turn < most_steps; ++turn) {
      for (std::size_t i = 0; i < image.size(); ++i) image[i] = pull[i] / (curvature(columns[i]) + l2_);
      const double size = dot(pull, image);
      first = std::max(first, size);
      if (size <= 1e-5 * first) break;
      for (std::size_t i = 0; i < image.size(); ++i)
        direction[i] = image[i] + (turn == 0 ? 0 : size / last) * direction[i];
      last = size;
      const Combination along = combination_of(columns, direction);
      for (std::size_t i = 0; i < image.size(); ++i) image[i] = product(columns[i], along) + l2_ * direction[i];
      const double bend = dot(direction, image);
      if (!(bend > 1e-12 * size)) break;
      for (std::size_t i = 0; i < image.size(); ++i)
        step[i] += size / bend * direction[i], pull[i] -= size / bend * image[i];
    }
    return step;
  }

  // Takes the longest part of that step which lowers the loss, when coefficients that would change sign stop at 0.
  void solve_support(std::size_t most_steps) {
    const std::vector<std::size_t> columns = support();
    Vector pull;
    for (const std::size_t j : columns)
      pull.push_back(product(j, fit_) - std::copysign(l1_, coefficients_[j]) - l2_ * coefficients_[j]);
    const Vector step = newton_step(columns, pull, most_steps);
    Vector moves(step.size());
    for (int halvings = 0; halvings < 12; ++halvings) {
      for (std::size_t i = 0; i < step.size(); ++i) {
        const double own = coefficients_[columns[i]];
        moves[i] = std::ldexp(step[i], -halvings);
        if (own * (own + moves[i]) < 0) moves[i] = -own;
      }
      const Combination change = combination_of(columns, moves);
      double bend = l2_ * dot(moves, moves);
      for (std::size_t row = 0; row < shares_.size(); ++row)
        bend += shares_[row] * std::pow(change.values[row] - change.mean, 2);
      if (dot(moves, pull) <= bend / 2) continue;
      for (std::size_t i = 0; i < step.size(); ++i) coefficients_[columns[i]] += moves[i];
      std::ranges::transform(fit_.values, change.values, fit_.values.begin(), std::minus());
      fit_.mean -= change.mean;
      return;
    }
  }

  const SparseDesign* design_;
  SparseMatrix cells_;
  Vector means_;  // Of those cells.
  bool is_positive_;
  double tolerance_;
  Job job_;
  double l1_ = 0;
  double l2_ = 0;
  Vector shares_;   // Of the weight, for each row.
  Reals weighted_;  // The entries times those.
  Vector coefficients_;
  std::vector<std::size_t> everything_;  // But the constant columns.
  Combination fit_;                      // The residuals.
};

constexpr double kTolerance = 1e-11;
constexpr double kFoldTolerance = 1e-6;  // Only their errors are used.

}  // namespace

NetPath fit_net_path(const SparseDesign& design, std::span<const Split> splits, const NetOptions& options,
                     const Job& job) {
  check_splits(splits, design.x.rows());
  check_weights_of(splits, design.weights);
  const auto weight_of = [&](std::size_t row) { return design.weights.empty() ? 1 : design.weights[row]; };
  SparseNet whole(design, options.is_positive, kTolerance, job);
  NetPath path{options.alphas_below(whole.largest_penalty())};
  path.coefficients = Dense(design.x.width(), path.alphas.size());
  path.errors = Dense(path.alphas.size(), splits.size());
  const auto solve = [&](SparseNet& net, std::size_t i) {
    return net.solve(path.alphas[i] * options.l1_ratio, path.alphas[i] * (1 - options.l1_ratio));
  };
  job.for_each(1 + splits.size(), [&](std::size_t task) {
    for (std::size_t i = 0; task == 0 && i < path.alphas.size(); ++i) {
      path.iterations.push_back(solve(whole, i));
      std::ranges::copy(whole.coefficients(), path.coefficients.column(i).begin());
      path.intercepts.push_back(design.means.back() - dot(whole.coefficients(), design.means));
    }
    if (task == 0) return;
    const Split& split = splits[task - 1];
    Vector weights(design.x.rows());
    for (const std::uint32_t row : split.training) weights[row] += weight_of(row);
    const SparseDesign training(design.x, design.targets, design.has_intercept, Job(1), weights);
    SparseNet net(training, options.is_positive, kFoldTolerance, job);
    for (std::size_t i = 0; i < path.alphas.size(); ++i) {
      solve(net, i);
      double squares = 0;
      double weight = 0;
      for (const std::uint32_t row : split.held_out)
        squares += weight_of(row) * std::pow(net.residual(row), 2), weight += weight_of(row);
      path.errors(i, task - 1) = squares / weight;
    }
  });
  return path;
}

}  // namespace tamis
