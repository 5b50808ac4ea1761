#include "tamis/stats/entropy.h"

#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/stats/sorting.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

// Numbers the distinct keys of the rows that are `known`. Keys must be well mixed.
template <class Known>
Codes number_keys(std::span<const std::uint64_t> keys, const Known& known) {
  Codes codes{.of_row = std::vector(keys.size(), kLevelGap)};
  std::vector<std::uint64_t> distinct;
  std::vector<std::int32_t> slots(64, kLevelGap);
  const auto slot_of = [&](std::uint64_t key) -> std::int32_t& {
    std::size_t at = key & (slots.size() - 1);
    while (slots[at] != kLevelGap && distinct[static_cast<std::size_t>(slots[at])] != key)
      at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (!known(row)) continue;
    std::int32_t& code = slot_of(keys[row]);
    if (code == kLevelGap) {
      code = static_cast<std::int32_t>(distinct.size());
      distinct.push_back(keys[row]);
      codes.counts.push_back(0);
    }
    ++codes.counts[static_cast<std::size_t>(codes.of_row[row] = code)];
    if (3 * distinct.size() <= slots.size()) continue;
    slots.assign(4 * slots.size(), kLevelGap);
    for (std::size_t i = 0; i < distinct.size(); ++i) slot_of(distinct[i]) = static_cast<std::int32_t>(i);
  }
  return codes;
}

}  // namespace

Codes codes_of(const Column& column) {
  if (const auto* opaque = std::get_if<Opaque>(&column)) fail("cells of type {} have no entropy", opaque->type);
  if (std::holds_alternative<Levels>(column) || std::holds_alternative<Texts>(column)) {
    const Levels levels = compact(to_levels(column));
    return {{levels.codes.begin(), levels.codes.end()}, count_levels(levels)};
  }
  // The hash of one number is a bijection of it.
  std::vector<std::uint64_t> keys(size(column));
  hash_cells(column, keys);
  const bool has_gaps = count_gaps(column) > 0;
  return number_keys(keys, [&](std::size_t row) { return !has_gaps || !is_gap(column, row); });
}

Codes quantile_bins(std::span<const double> values, std::size_t most) {
  std::vector<double> bins(values.size(), kGap);
  const Sorted sorted = sort_values(values);
  for (std::size_t first = 0, last = 0; first < sorted.rows.size(); first = last) {
    while (last < sorted.rows.size() && sorted.values[last] == sorted.values[first]) ++last;
    const std::size_t bin = (first + last) * most / (2 * sorted.rows.size());
    for (std::size_t i = first; i < last; ++i) bins[sorted.rows[i]] = static_cast<double>(bin);
  }
  return codes_of(Reals(bins, nullptr));
}

Entropies entropies_of(const Codes& x, const Codes& y) {
  if (x.of_row.size() != y.of_row.size()) fail("the columns have {} and {} rows", x.of_row.size(), y.of_row.size());
  const auto known = [&](std::size_t row) { return x.of_row[row] != kLevelGap && y.of_row[row] != kLevelGap; };
  const bool is_dense = x.counts.size() * y.counts.size() <= 4 * x.of_row.size();
  std::vector<std::size_t> xs(x.counts.size());
  std::vector<std::size_t> ys(y.counts.size());
  std::vector<std::size_t> pairs(is_dense ? xs.size() * ys.size() : 0);
  std::vector<std::uint64_t> keys(is_dense ? 0 : x.of_row.size());
  for (std::size_t row = 0; row < x.of_row.size(); ++row) {
    if (!known(row)) continue;
    const auto a = static_cast<std::size_t>(x.of_row[row]);
    const auto b = static_cast<std::size_t>(y.of_row[row]);
    ++xs[a];
    ++ys[b];
    if (is_dense) {
      ++pairs[a * ys.size() + b];
    } else {
      keys[row] = mix(a * ys.size() + b);
    }
  }
  if (!is_dense) pairs = number_keys(keys, known).counts;
  return {std::reduce(xs.begin(), xs.end()), entropy_of(xs), entropy_of(ys), entropy_of(pairs)};
}

double entropy_of(std::span<const std::size_t> counts) {
  const auto rows = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  double sum = 0;
  for (const std::size_t count : counts) {
    if (count > 0) sum += static_cast<double>(count) * std::log(rows / static_cast<double>(count));
  }
  return rows > 0 ? sum / rows : 0;
}

double gini_of(std::span<const std::size_t> counts) {
  const auto rows = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  double sum = 0;
  for (const std::size_t count : counts) sum += static_cast<double>(count) * (rows - static_cast<double>(count));
  return rows > 0 ? sum / rows / rows : 0;
}

}  // namespace tamis
