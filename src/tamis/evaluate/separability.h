// How well a model tells the rows of two tables apart, and by which columns.
#pragma once

#include <map>
#include <optional>

#include "tamis/models/dataset.h"

namespace tamis {

struct Separability {
  double auc = 0;  // On held-out rows.
  std::map<std::string, double>
      importances;  // What it loses when a column is shuffled. Of many, only the likeliest are.
};

// Each column has the first table's rows, and then the second's. Nothing if they are too few.
std::optional<Separability> separability_of(std::vector<DatasetColumn> columns, std::size_t first_rows,
                                            std::size_t second_rows, const Job& job);

}  // namespace tamis
