// Which terms of a text go with the target.
#pragma once

#include <vector>

#include "tamis/models/labels.h"
#include "tamis/text/terms.h"

namespace tamis {

struct SignificantTerm {
  std::size_t term = 0;
  double r = 0;            // Of its presence with the target's ranks, the second of two classes, or the best of more.
  std::size_t target = 0;  // That class.
};

// The terms that pass Benjamini and Hochberg's test at a false discovery rate of a fifth, the strongest first. Rows
// with the same key and label count once.
std::vector<SignificantTerm> significant_terms(const SparseLines& counts, const Labels& labels,
                                               std::span<const std::uint64_t> keys);

}  // namespace tamis
