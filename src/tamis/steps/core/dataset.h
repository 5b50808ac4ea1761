// Columns between steps as the input of models.
#pragma once

#include "tamis/models/dataset.h"
#include "tamis/steps/core/layout.h"
#include "tamis/table/batch.h"

namespace tamis {

inline DatasetColumn dataset_column(const Slot& slot, Column cells) {
  return {slot.name, slot.feature, std::move(cells), slot.kind, slot.is_mostly_zero()};
}

// Of the columns whose slots `takes` accepts.
template <class Predicate>
ModelDataset dataset_of(const Batch& rows, const Layout& layout, const Predicate& takes) {
  std::vector<DatasetColumn> columns;
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (takes(layout[j])) columns.push_back(dataset_column(layout[j], rows.columns[j]));
  }
  return {std::move(columns), rows.rows};
}

}  // namespace tamis
