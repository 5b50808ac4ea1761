// Path-dependent SHAP of one tree, with a row in each vector lane.
#pragma once

#include <vector>

#include "tamis/explain/edges.h"
#include "tamis/table/column.h"

namespace tamis {

inline constexpr std::size_t kShapRows = 32;

struct ShapRows {
  std::size_t count = 0;  // At most kShapRows.
  std::size_t features = 0;
  // kShapRows finite values for each feature, with −∞ for gaps. If there are any, the same follow with +∞.
  std::vector<double> cells;
};

// `values` has kShapRows for each feature, to which the shares of the tree's output `output` are added. Unless it is
// null, `pairs` has as many for each pair of features, and gets a pair's whole interaction in one or the other of its
// two places. `scratch` is any vector.
void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, const ShapRows& x, double* values,
                     double* pairs, std::vector<double>& scratch);

}  // namespace tamis
