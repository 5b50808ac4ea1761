// A table's cells as the codes that another library's model gave its levels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/infer/convert.h"
#include "tamis/models/import/foreign.h"

namespace tamis {

// Whether the model may have a list of levels for this feature.
bool may_have_levels(const ForeignCategories& categories, std::size_t feature);

// The column of one such feature.
struct FeatureCells {
  std::size_t feature = 0;
  std::string name;
  Levels cells;                    // As they are written.
  std::optional<bool> has_levels;  // If the user said.
};

struct CodedFeature {
  std::size_t feature = 0;
  std::size_t list = 0;
  Reals codes;
  CellCounter unseen;  // Their codes are gaps.
};

// The codes of the features that have levels. `columns` are those that may, in order.
//
// Text matches a level only exactly, and a number by its value. NA and the like are gaps unless they are levels. Where
// the model does not say whose each list is, the lists go in order to the columns that fit them best. A tie that would
// change the codes is an error.
std::vector<CodedFeature> code_levels(const ForeignCategories& categories, std::span<const FeatureCells> columns,
                                      char decimal);

}  // namespace tamis
