#pragma once

#include <vector>

#include "tamis/text/terms.h"

namespace tamis {

// A column for each term of a vocabulary, which holds its weight in each text.
struct TermColumns {
  TermRules rules;
  Vocabulary vocabulary;
  Weighting weighting;

  std::vector<SparseReals> of(const Levels& texts, const Job& job = Job(1)) const;
};

}  // namespace tamis
