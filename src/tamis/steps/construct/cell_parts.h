// Finds the parts that most cells of a column have, such as the rooms and the area in "3室2厅 | 89平米".
#pragma once

#include <string>
#include <vector>

#include "tamis/steps/construct/cell_periods.h"
#include "tamis/steps/core/cell_sample.h"

namespace tamis {

struct CellPart {
  std::string suffix;   // Of its column's name.
  std::string pattern;  // Its first group is the part.
  bool is_number = true;
  std::string multiple = {};  // If not empty, its first group is the word that multiplies the number, such as 万.
  CellPeriod period = {};
};

// Numbers with a unit, the ends of ranges, numbers in fixed places, fields between bars, or else a leading word.
std::vector<CellPart> find_cell_parts(const CellSample& sample);

// A gap where the cell has no such part. Commas in a number group its thousands.
Expr extract_part(const Expr& cells, const CellPart& part);

}  // namespace tamis
