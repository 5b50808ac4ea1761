#include "tamis/table/sparse_matrix.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "tamis/base/error.h"

namespace tamis {

void SparseLines::check() const {
  constexpr std::size_t kMost = std::numeric_limits<std::int32_t>::max();
  bool is_sound = !starts.empty() && starts[0] == 0 && std::ranges::is_sorted(starts) &&
                  start(count()) <= std::min(places.size(), values.size());
  if (is_sound && std::max({length, count(), start(count())}) > kMost)
    fail("a sparse matrix may have at most {} rows, columns and entries", kMost);
  for (std::size_t line = 0; is_sound && line < count(); ++line) {
    const std::span<const std::uint32_t> own = places_in(line);
    unsigned falls = 0;  // With no early exit, this runs on vectors.
    for (std::size_t i = 1; i < own.size(); ++i) falls |= own[i - 1] >= own[i] ? 1U : 0U;
    is_sound = own.empty() || (own.back() < length && falls == 0);
  }
  if (!is_sound) fail("the sparse matrix is damaged: its indices are out of order or out of range");
}

SparseLines SparseLines::transposed() const {
  const std::size_t entries = start(count());
  std::vector<std::int64_t> next(length + 1);
  for (const std::uint32_t place : std::span(places.data(), entries)) ++next[place + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  SparseLines other{count(), Integers::copy_of(next), Buffer<std::uint32_t>(entries), Reals(entries)};
  for (std::uint32_t line = 0; line < count(); ++line) {
    for (std::size_t i = start(line), end = start(line + 1); i < end; ++i) {
      const std::int64_t at = next[places[i]]++;
      other.places.writable()[at] = line;
      other.values.writable()[at] = values[i];
    }
  }
  return other;
}

}  // namespace tamis
