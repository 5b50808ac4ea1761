#include "tamis/fit/splits.h"

#include <algorithm>

#include "tamis/models/validation/folds.h"

namespace tamis {
namespace {

constexpr std::size_t kParts = 3;

// Each row's period, of `count` with about as many rows each; or `count` for a row without a time.
std::vector<std::size_t> periods_of(const Column& time, std::size_t count) {
  const auto by = [&](const auto& values) {
    std::vector<std::ranges::range_value_t<decltype(values)>> sorted;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!is_gap(time, row)) sorted.push_back(values[row]);
    }
    std::ranges::sort(sorted);
    std::vector<std::size_t> periods(values.size(), count);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (is_gap(time, row)) continue;
      const auto equal = std::ranges::equal_range(sorted, values[row]);
      periods[row] =
          (static_cast<std::size_t>(equal.begin() - sorted.begin()) + equal.size() / 2) * count / sorted.size();
    }
    return periods;
  };
  const auto* times = std::get_if<Times>(&time);
  return times != nullptr ? by(times->ticks) : by(to_reals(time));
}

}  // namespace

Buffer<std::uint64_t> blocks_of(const Batch& rows, KeyColumns key_columns) {
  std::vector<std::uint64_t> blocks(key_columns.group ? rows.rows : 0);
  if (key_columns.group) {
    hash_cells(rows.columns[*key_columns.group], blocks);
  } else if (key_columns.time) {
    std::ranges::copy(periods_of(rows.columns[*key_columns.time], kCrossFits), std::back_inserter(blocks));
  }
  return Buffer<std::uint64_t>::copy_of(blocks);
}

std::vector<ScoredSplit> splits_for_score(const Batch& rows, KeyColumns key_columns, const Training& training,
                                          bool single) {
  const Buffer<std::uint64_t> keys = key_columns.group ? blocks_of(rows, key_columns) : rows.keys;
  const std::size_t period_count = single ? 4 * kParts : kParts + 2;
  const std::vector<std::size_t> periods =
      key_columns.time ? periods_of(rows.columns[*key_columns.time], period_count) : std::vector<std::size_t>();
  const bool by_folds = key_columns.group || !key_columns.time;
  const FoldPlan folds(keys, {rows.target, training.classes}, single ? 4 * kParts : kParts, training.seed);
  std::vector<ScoredSplit> splits(single ? 1 : kParts);
  const std::size_t parts = kParts / splits.size();
  for (std::size_t index = 0; index < splits.size(); ++index) {
    ScoredSplit& split = splits[index];
    split.held_out.resize(parts);
    const std::size_t first_fold = index * parts;
    const std::size_t first_period = period_count - kParts + first_fold;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      // Differences are unsigned, so those before the first wrap round and are not held out.
      const std::size_t fold = folds.fold_of(row) - first_fold;
      const std::size_t period = key_columns.time ? periods[row] - first_period : 0;
      if (period < parts && (!by_folds || fold < parts))
        split.held_out[key_columns.time ? period : fold].push_back(row);
      if ((!key_columns.time || periods[row] < first_period) && (!by_folds || fold >= parts))
        split.training.push_back(row);
    }
  }
  return splits;
}

}  // namespace tamis
