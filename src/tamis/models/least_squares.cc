#include <Eigen/QR>

#include "tamis/models/linear.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/products.h"

namespace tamis {

LinearModel fit_least_squares(const Design& design, double penalty) {
  const auto width = static_cast<Eigen::Index>(design.features());
  const auto rows = static_cast<Eigen::Index>(design.rows());
  // A penalty is a row of √α for each column.
  Eigen::MatrixXd cells = Eigen::MatrixXd::Zero(rows + (penalty > 0 ? width : 0), width + 1);
  design.copy(all_rows(design.rows()).training, cells.data(), static_cast<std::size_t>(cells.rows()));
  if (penalty > 0) cells.bottomLeftCorner(width, width).diagonal().setConstant(std::sqrt(penalty));
  // The rank is judged on columns of one size, so that units cannot change it. Powers of two change no digit.
  Eigen::VectorXd scales = cells.leftCols(width).cwiseAbs().colwise().maxCoeff().unaryExpr(&unit_scale).transpose();
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors;
  factors.setThreshold(1e-12).compute(cells.leftCols(width) * scales.asDiagonal());
  if (factors.rank() < width) {
    // The shortest solution is wanted in the columns' own units, if those show the same rank.
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> plain;
    if (plain.setThreshold(1e-12).compute(cells.leftCols(width)).rank() == factors.rank()) {
      factors = std::move(plain);
      scales.setOnes();
    }
  }
  LinearModel model{.coefficients = Dense(design.features(), 1), .penalty = penalty};
  const Eigen::VectorXd target = cells.col(width);
  Eigen::Map<Eigen::VectorXd>(model.coefficients.values().data(), width) =
      scales.cwiseProduct(factors.solve(target).eval());
  model.intercepts = {design.means().back() - dot(model.coefficients.values(), design.means())};
  return model;
}

}  // namespace tamis
