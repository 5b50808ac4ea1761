// Least squares and ridge, from the columns' products or else from a pivoted QR, which keeps its digits at any scale.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear.h"
#include "tamis/models/linear/normal_equations.h"
#include "tamis/models/linear/pivoted_qr.h"
#include "tamis/models/linear/ridge_path.h"

namespace tamis {
namespace {

using Vector = std::vector<double>;

// With R = diag(pivots)·Uᵀ and z = Qᵀy, the coefficients are Rᵀ(RRᵀ + α)⁻¹z. Divided on both sides by the sizes
// √(pivot² + α), that matrix is about as well conditioned as UᵀU.
class ReducedProblem {
 public:
  // `products` is UᵀU.
  ReducedProblem(const PivotedQr& qr, Dense products, double penalty, const Job& job) : qr_(&qr), penalty_(penalty) {
    for (std::size_t k = 0; k < qr.rank(); ++k) {
      sizes_.push_back(std::hypot(qr.pivots()[k], std::sqrt(penalty)));
      shares_.push_back(qr.pivots()[k] / sizes_[k]);
      solution_.push_back(qr.target()[k] / sizes_[k]);
    }
    for (std::size_t j = 0; j < qr.rank(); ++j) {
      for (std::size_t i = j; i < qr.rank(); ++i) products(i, j) *= shares_[i] * shares_[j];
      products(j, j) += std::pow(std::sqrt(penalty) / sizes_[j], 2);
    }
    std::optional<DenseCholesky> factor = DenseCholesky::of(std::move(products), job);
    if (!factor) fail("the columns are too nearly dependent to be solved");
    cholesky_ = std::move(*factor);
    cholesky_.solve(as_panel(solution_));
  }

  Vector coefficients() const {
    Vector weights(shares_.size());
    std::ranges::transform(shares_, solution_, weights.begin(), std::multiplies());
    Vector found(qr_->factor().rows());
    combine(qr_->factor().view().columns, weights, found);
    return found;
  }

  // The next two are multiples of `unit`, which keeps them from vanishing beside huge columns.
  double unit() const { return std::pow(std::sqrt(penalty_) / least_size(), 2); }

  // α(RRᵀ + α)⁻¹z, which is the residuals in the span of the columns.
  Vector residuals() const {
    const double least = least_size();
    Vector residuals(sizes_.size());
    for (std::size_t k = 0; k < sizes_.size(); ++k) residuals[k] = least * (least * solution_[k] / sizes_[k]);
    return residuals;
  }

  // A matrix W with WWᵀ = α(RRᵀ + α)⁻¹.
  Dense root() const {
    const double least = least_size();
    Dense root = cholesky_.inverse_root();
    for (std::size_t j = 0; j < root.width(); ++j) {
      for (std::size_t i = 0; i <= j; ++i) root(i, j) *= least / sizes_[i];
    }
    return root;
  }

 private:
  double least_size() const { return sizes_.empty() ? 1 : std::ranges::min(sizes_); }

  const PivotedQr* qr_;
  double penalty_;
  Vector sizes_;
  Vector shares_;  // The pivots over the sizes.
  DenseCholesky cholesky_;
  Vector solution_;
};

std::vector<double> unit_vector(std::size_t size, std::size_t place) {
  std::vector<double> vector(size);
  vector[place] = 1;
  return vector;
}

std::vector<double> squares_by_row(const Dense& matrix) {
  std::vector<double> sums(matrix.rows());
  for (std::size_t k = 0; k < matrix.width(); ++k) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += matrix(i, k) * matrix(i, k);
  }
  return sums;
}

// A left-out row's error is its residual over 1 − h, where h is its leverage. Both are found as sums of a part outside
// the span of the columns and a part that the penalty leaves inside it, so that nothing cancels when h is near 1.
class LeaveOneOut {
 public:
  LeaveOneOut(const PivotedQr& qr, const Design& design, const Job& job) : basis_(design.rows(), qr.rank()), job_(job) {
    const std::size_t rows = design.rows();
    const std::size_t rank = qr.rank();
    job.for_each(rank, [&](std::size_t k) {
      std::ranges::copy(qr.from_coordinates(unit_vector(k + 1, k)), basis_.column(k).begin());
    });
    std::vector<double> outside(qr.target().begin(), qr.target().end());
    std::fill_n(outside.begin(), rank, 0);
    residuals_ = qr.from_coordinates(outside);
    complements_ = squares_by_row(basis_);
    job.for_each(rows, [&](std::size_t i) {
      const double constant = design.has_intercept() ? std::pow(design.root_of(i), 2) / design.total_weight() : 0;
      complements_[i] = rank == outside.size() ? 0 : 1 - constant - complements_[i];
      if (rank == outside.size() || complements_[i] > 1e-6) return;
      const std::vector<double> coordinates = qr.to_coordinates(unit_vector(rows, i));
      const auto own = std::span(coordinates).subspan(rank);
      complements_[i] = dot(own, own);
      if (complements_[i] < 1e-26) complements_[i] = 0;  // Rounding alone.
      residuals_[i] = dot(own, std::span(outside).subspan(rank));
    });
  }

  // A gap stands for an error that rounding would move by more than `tolerance`.
  std::vector<double> errors(const ReducedProblem& problem, double tolerance) const {
    const Vector inside = problem.residuals();
    std::vector<double> errors(basis_.rows());
    combine(basis_.view().columns, inside, errors);
    const Dense root = problem.root();
    const std::vector<double> complements = squares_by_row(product(panel_of(basis_), panel_of(root), job_));
    const double rounding = 1e-15 * std::sqrt(dot(inside, inside));
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const bool is_inside = complements_[i] == 0;
      const double unit = is_inside ? 1 : problem.unit();
      const double complement = complements_[i] + unit * complements[i];
      errors[i] = ((is_inside ? 0 : residuals_[i]) + unit * errors[i]) / complement;
      if (complement == 0 || unit * rounding > complement * std::max(tolerance, 1e-7 * std::abs(errors[i])))
        errors[i] = kGap;
    }
    return errors;
  }

 private:
  Dense basis_;  // The columns of Q that span the features.
  Job job_;
  // Each row's residual and 1 − h without a penalty.
  std::vector<double> residuals_;
  std::vector<double> complements_;
};

// A row's error under each penalty, by fitting to the others.
std::vector<double> errors_without(std::size_t row, const Design& whole, std::span<const double> penalties,
                                   const Job& job) {
  std::vector<std::uint32_t> others = all_rows(whole.rows()).training;
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(row));
  const Dense features = take_rows(whole.x(), others);
  const Dense target = take_rows(whole.targets(), others);
  const Dense weights = whole.weights().empty() ? Dense() : take_rows(as_matrix(whole.weights()), others);
  const Design design(features.view(), target.view(), whole.has_intercept(), job, weights.values());
  const PivotedQr qr(design, false, job);
  const Dense products = gram(panel_of(qr.factor()), job);
  const Dense cells = take_rows(whole.x(), std::array{static_cast<std::uint32_t>(row)});
  std::vector<double> errors;
  for (const double penalty : penalties) {
    const LinearModel model = model_of(
        design.means(), {design.features(), ReducedProblem(qr, products, penalty, job).coefficients()}, penalty);
    errors.push_back(whole.root_of(row) * (whole.targets()(row, 0) - decision_values(model, cells.view(), job)(0, 0)));
  }
  return errors;
}

// For a design with one target.
Vector solve_by_qr(const Design& design, double penalty, const Job& job) {
  const PivotedQr qr(design, false, job);
  if (penalty > 0 || qr.rank() < design.features())
    return ReducedProblem(qr, gram(panel_of(qr.factor()), job), penalty, job).coefficients();
  // With one solution, back substitution gives it.
  Vector coefficients(design.features());
  for (std::size_t k = qr.rank(); k-- > 0;) {
    const double rest = qr.target()[k] / qr.pivots()[k] - dot(qr.factor().column(k), coefficients);
    coefficients[qr.order()[k]] = rest / qr.factor()(qr.order()[k], k);
  }
  return coefficients;
}

}  // namespace

LinearModel fit_least_squares(const Design& design, double penalty, const Job& job) {
  if (std::optional<LinearModel> model = solve_normal_equations(design, penalty, job)) return std::move(*model);
  Dense coefficients(design.features(), design.targets().width());
  for (std::size_t k = 0; k < coefficients.width(); ++k)
    std::ranges::copy(solve_by_qr(design.with_target(k), penalty, job), coefficients.column(k).begin());
  return model_of(design.means(), std::move(coefficients), penalty);
}

RidgePath ridge_path_by_qr(const Design& design, std::span<const double> penalties, const Job& job) {
  const std::size_t targets = design.targets().width();
  RidgePath path{Dense(design.features(), penalties.size() * targets),
                 Dense(design.rows(), penalties.size() * targets)};
  for (std::size_t k = 0; k < targets; ++k) {
    const Design own = design.with_target(k);
    const PivotedQr qr(own, true, job);
    const Dense products = gram(panel_of(qr.factor()), job);
    const LeaveOneOut leave_one_out(qr, own, job);
    const double tolerance = 1e-7 * std::sqrt(dot(qr.target(), qr.target()) / static_cast<double>(own.rows()));
    job.for_each(penalties.size(), [&](std::size_t a) {
      const ReducedProblem problem(qr, products, penalties[a], job);
      std::ranges::copy(problem.coefficients(), path.coefficients.column(a * targets + k).begin());
      std::ranges::copy(leave_one_out.errors(problem, tolerance), path.errors.column(a * targets + k).begin());
    });
    for (std::size_t i = 0; i < own.rows(); ++i) {
      bool refits = false;
      for (std::size_t a = 0; a < penalties.size(); ++a) refits |= std::isnan(path.errors(i, a * targets + k));
      for (std::size_t a = 0; const double error : refits ? errors_without(i, own, penalties, job) : Vector())
        path.errors(i, a++ * targets + k) = error;
    }
  }
  return path;
}

}  // namespace tamis
