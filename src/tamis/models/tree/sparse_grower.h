// Grows a tree on a sparse matrix, in time that follows the entries and not the cells.
#pragma once

#include <span>
#include <vector>

#include "tamis/models/tree/grow.h"
#include "tamis/table/sparse_matrix.h"

namespace tamis {

// The cells that are not 0, numbered by column and then by rising value.
struct SortedEntries {
  // A gap or an infinite value is an error.
  SortedEntries(const SparseLines& columns, const Job& job);

  struct InRow {
    std::uint32_t entry;
    std::uint32_t feature;
  };

  std::vector<std::uint32_t> column_starts;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> features;
  std::vector<double> values;
  std::vector<std::uint32_t> row_starts;
  std::vector<InRow> by_row;
};

// As `grow_tree`, by Gini's index, entropy or squared error.
Tree grow_tree(const SortedEntries& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job);

}  // namespace tamis
