// Paths of the Lasso and the elastic net, with their errors on held-out rows.
#pragma once

#include <span>
#include <vector>

#include "tamis/models/linear/fold_products.h"

namespace tamis {

struct NetOptions {
  double l1_ratio = 1;
  // Falling. If there are none, `count` of them fall evenly in the logarithm, from the least that leaves no
  // coefficient down to `eps` times that.
  std::vector<double> alphas;
  std::size_t count = 100;
  double eps = 1e-3;
  bool is_positive = false;  // No coefficient may be negative.

  // The alphas, if `largest` is the least L1 penalty that leaves no coefficient.
  std::vector<double> alphas_below(double largest) const;
};

struct NetPath {
  std::vector<double> alphas;
  Dense coefficients;  // On all the rows, with a column for each alpha.
  std::vector<double> intercepts;
  Dense errors;                         // Mean squares, with a row for each alpha and a column for each split.
  std::vector<std::size_t> iterations;  // On all the rows, for each alpha.

  // The alpha with the least mean error.
  std::size_t best() const;
};

// The design has one target. There may be no splits.
NetPath fit_net_path(const Design& design, std::span<const Split> splits, const NetOptions& options, const Job& job);

}  // namespace tamis
