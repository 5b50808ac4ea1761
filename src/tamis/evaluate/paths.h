// What happens as columns join a model.
#pragma once

#include <string>
#include <vector>

#include "tamis/base/json.h"
#include "tamis/evaluate/table_dataset.h"
#include "tamis/recipe/prepare.h"
#include "tamis/select/rankings.h"

namespace tamis {

// Each source column's standardised effect as the Lasso's penalty falls. A lone coefficient keeps its sign. The ranking
// is by the mean size along the path.
Json lasso_path_json(const TableDataset& data, Ranking& ranking, const Job& job);

// A forest's score on a held-out quarter of `rows` as `columns` are added. Their order, in which they are left, comes
// from the other rows alone. Null if the rows are too few.
Json growth_json(const Batch& rows, const Prepared& prepared, const Target& target, std::vector<std::string>& columns,
                 const Job& job);

}  // namespace tamis
