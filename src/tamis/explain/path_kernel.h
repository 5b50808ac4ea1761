// Path-dependent SHAP of one tree, with a row in each vector lane.
#pragma once

#include <vector>

#include "tamis/explain/edges.h"
#include "tamis/table/column.h"

namespace tamis {

inline constexpr std::size_t kShapRows = 32;

// For each feature, `x` has kShapRows finite values with −∞ for gaps, and then the same with +∞. `values` has kShapRows
// for each feature, to which the shares of the tree's output `output` are added. Unless it is null, `pairs` has as many
// for each pair of features, and gets a pair's whole interaction in one or the other of its two places. `scratch` is
// any vector. Only the first `rows` matter.
void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                     std::size_t rows, double* values, double* pairs, std::vector<double>& scratch);

}  // namespace tamis
