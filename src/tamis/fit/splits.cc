#include "tamis/fit/splits.h"

#include <algorithm>

#include "tamis/models/validation/folds.h"
#include "tamis/table/hashing.h"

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
  std::vector<std::uint64_t> blocks;
  if (key_columns.time) {
    std::ranges::copy(periods_of(rows.columns[*key_columns.time], kPeriods), std::back_inserter(blocks));
  } else if (key_columns.group) {
    const Column& groups = rows.columns[*key_columns.group];
    blocks.resize(rows.rows);
    hash_cells(groups, blocks);
    for (std::size_t row = 0, gaps = count_gaps(groups); gaps > 0 && row < rows.rows; ++row) {
      if (is_gap(groups, row)) blocks[row] = rows.keys[row];
    }
  }
  return Buffer<std::uint64_t>::copy_of(blocks);
}

std::vector<ScoredSplit> splits_for_score(const Batch& rows, KeyColumns key_columns, const Training& training,
                                          bool single) {
  const Buffer<std::uint64_t> keys = key_columns.group && !key_columns.time ? blocks_of(rows, key_columns) : rows.keys;
  const std::size_t period_count = single ? 4 * kParts : kParts + 2;
  const std::vector<std::size_t> periods =
      key_columns.time ? periods_of(rows.columns[*key_columns.time], period_count) : std::vector<std::size_t>();
  const FoldPlan folds(keys, {rows.target, training.classes}, single ? 4 * kParts : kParts, training.seed);
  std::vector<ScoredSplit> splits(single ? 1 : kParts);
  const std::size_t parts = kParts / splits.size();
  for (std::size_t index = 0; index < splits.size(); ++index) {
    ScoredSplit& split = splits[index];
    split.held_out.resize(parts);
    const std::size_t first = index * parts + (key_columns.time ? period_count - kParts : 0);
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      const std::size_t part = key_columns.time ? periods[row] : folds.fold_of(row);
      if (part >= first && part < first + parts) {
        split.held_out[part - first].push_back(row);
      } else if (part < first || !key_columns.time) {
        split.training.push_back(row);
      }
    }
  }
  return splits;
}

}  // namespace tamis
