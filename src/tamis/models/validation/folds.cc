#include "tamis/models/validation/folds.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "tamis/base/error.h"
#include "tamis/base/random.h"

namespace tamis {

Split all_rows(std::size_t rows) {
  Split split{std::vector<std::uint32_t>(rows)};
  std::iota(split.training.begin(), split.training.end(), 0U);
  return split;
}

void check_splits(std::span<const Split> splits, std::size_t rows) {
  for (const Split& split : splits) {
    if (split.training.empty() || split.held_out.empty()) fail("a split has no rows on one side");
    if (std::max(std::ranges::max(split.training), std::ranges::max(split.held_out)) >= rows)
      fail("a split has a row beyond the table's {}", rows);
  }
}

FoldPlan::FoldPlan(std::span<const std::uint64_t> keys, const Labels& labels, std::size_t folds, std::uint64_t seed)
    : folds_(keys.size()) {
  struct Row {
    std::uint64_t key;
    std::size_t label;
    std::size_t index;
  };
  std::vector<Row> rows(keys.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {mix(seed, keys[i]), labels.classes > 0 ? labels.class_at(i) : 0, i};
  std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.key, row.label); });

  // Each group goes to the fold that has least of its class, and of those to the smallest.
  std::vector<std::size_t> sizes(folds);
  std::vector<std::size_t> by_class(folds * std::max<std::size_t>(1, labels.classes));
  std::uint32_t fold = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::size_t* counts = &by_class[rows[i].label * folds];
    for (std::uint32_t other = 0; other < folds && (i == 0 || rows[i].key != rows[i - 1].key); ++other) {
      if (std::tie(counts[other], sizes[other]) < std::tie(counts[fold], sizes[fold])) fold = other;
    }
    folds_[rows[i].index] = fold;
    ++counts[fold];
    ++sizes[fold];
  }
}

Split FoldPlan::split(std::size_t first, std::size_t last) const {
  Split split;
  for (std::uint32_t row = 0; row < folds_.size(); ++row) {
    (folds_[row] >= first && folds_[row] < last ? split.held_out : split.training).push_back(row);
  }
  return split;
}

}  // namespace tamis
