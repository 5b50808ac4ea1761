#pragma once

#include <vector>

#include "tamis/table/matrix.h"

namespace tamis {

// The eigenvalues of a matrix of products, falling and not below zero, with a unit vector for each.
struct Spectrum {
  std::vector<double> values;
  Dense vectors;
};

Spectrum spectrum_of(Dense products);

}  // namespace tamis
