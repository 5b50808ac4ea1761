#pragma once

#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/matrix.h"

namespace tamis {

// The eigenvalues of a matrix of products, falling and not below zero, with a unit vector for each.
struct Spectrum {
  std::vector<double> values;
  Dense vectors;
};

Spectrum spectrum_of(Dense products);
// At least the `count` greatest, which for a few of many is far less work.
Spectrum leading_spectrum(Dense products, std::size_t count, const Job& job);

}  // namespace tamis
