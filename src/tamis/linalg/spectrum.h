#pragma once

#include <optional>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/dense.h"

namespace tamis {

// The eigenvalues of a matrix of products, falling and not below zero, with a unit vector for each.
struct Spectrum {
  std::vector<double> values;
  Dense vectors;
  double noise = 1e-14;  // A value below this share of the first is rounding alone.
};

// Whether some columns are so much larger than others that products would round the small ones away.
bool is_graded(std::span<const double> squares);

Spectrum spectrum_of(Dense products);
// That of AAᵀ, with twice the digits that forming it would leave. A has no more rows than columns.
Spectrum spectrum_of_root(Dense a);
// At least the `count` greatest, which for a few of many is far less work.
Spectrum leading_spectrum(Dense products, std::size_t count, const Job& job);
// Those of AᵀA for a wide A, which are found in single precision and refined in double, until |AᵀAv − λv| is under a
// millionth of λ. Nothing if that fails, or would save no time.
std::optional<Spectrum> leading_spectrum_by_floats(const RowBlocks& a, std::size_t count, const Job& job);

// Writes a symmetric matrix times a vector.
using SymmetricProduct = std::function<void(std::span<const double> x, std::span<double> out)>;

// The `count` greatest of a matrix that is known only by its products. Nothing unless they are a few of many.
std::optional<Spectrum> leading_spectrum(const SymmetricProduct& times, std::size_t size, std::size_t count,
                                         const Job& job);

}  // namespace tamis
