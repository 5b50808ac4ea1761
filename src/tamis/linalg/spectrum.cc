#include "tamis/linalg/spectrum.h"

#include <Eigen/Eigenvalues>

namespace tamis {

Spectrum spectrum_of(Dense products) {
  const auto size = static_cast<Eigen::Index>(products.rows());
  Eigen::Map<Eigen::MatrixXd> mapped(products.values().data(), size, size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(mapped);
  const Eigen::VectorXd values = solver.eigenvalues().reverse().cwiseMax(0);
  mapped = solver.eigenvectors().rowwise().reverse();
  return {{values.begin(), values.end()}, std::move(products)};
}

}  // namespace tamis
