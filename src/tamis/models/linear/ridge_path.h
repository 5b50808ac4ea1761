// Ridge regression at several penalties, with each row's error when it is left out.
#pragma once

#include <optional>
#include <span>

#include "tamis/linalg/centred.h"
#include "tamis/models/linear.h"

namespace tamis {

// Both have a column for each target within each penalty.
struct RidgePath {
  Dense coefficients;
  Dense errors;  // Each is times the root of its row's weight.
};

// From the eigenvectors of XᵀX or XXᵀ, whichever is smaller. Nothing if those would keep too few digits. `targets` are
// centred and weighted as `x` is, and `constant` is the unit vector of the intercept's column, or empty.
std::optional<RidgePath> ridge_path_by_spectrum(const CentredMatrix& x, ConstPanel targets,
                                                std::span<const double> constant, std::span<const double> penalties,
                                                const Job& job);

// By a QR factorisation, which is slower, and right at any scale of the columns.
RidgePath ridge_path_by_qr(const Design& design, std::span<const double> penalties, const Job& job);

// By the first where it can, and else by the second. Every weight is above 0.
RidgePath fit_ridge_path(const Design& design, std::span<const double> penalties, const Job& job);

// The unit vector for those weights, of which there may be none.
std::vector<double> constant_vector(std::span<const double> weights, std::size_t rows, bool has_intercept);

}  // namespace tamis
