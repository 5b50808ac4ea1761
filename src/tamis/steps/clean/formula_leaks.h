// Columns that give a target of numbers together, as the parts of a sum or the factors of a product do.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/steps/core/layout.h"
#include "tamis/table/matrix.h"

namespace tamis {

struct FormulaLeak {
  std::string why;    // Empty if the column is in no formula.
  bool goes = false;  // Otherwise it only gets a warning.
};

// One for each column of a sample, whose slots are numbers, or dates as seconds. They come from the likeliest.
std::vector<FormulaLeak> find_formula_leaks(const Matrix& x, std::span<const Slot* const> slots,
                                            std::span<const double> target);

}  // namespace tamis
