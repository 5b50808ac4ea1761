#include "tamis/stats/sketch.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "tamis/table/hashing.h"

namespace tamis {

void Sketch::update(const Column& column, const std::function<double(std::size_t)>& measure) {
  constexpr std::size_t kBlock = 2048;
  if (!is_wanted() || std::holds_alternative<Opaque>(column)) return;
  // Cells below the ceiling are counted in a hash table, so that only the distinct ones are sorted.
  const std::size_t rows = size(column);
  std::vector<std::uint32_t> slots(std::bit_ceil(2 * std::min(rows, 2 * capacity_ + kBlock)));
  std::vector<hwy::K64V64> seen;                             // A hash, and its place in `tallies`.
  std::vector<std::pair<std::size_t, std::size_t>> tallies;  // Its first row and its count.
  seen.reserve(slots.size() / 2), tallies.reserve(slots.size() / 2);
  std::vector<std::uint64_t> hashes;
  for (std::size_t first = 0; first < rows; first += kBlock) {
    hashes.assign(std::min(kBlock, rows - first), 0);
    hash_cells(column, hashes, first);
    const std::uint64_t ceiling = is_exact() ? ~std::uint64_t{0} : entries_.back().hash;
    std::array<std::uint16_t, kBlock> low;
    std::size_t count = 0;
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      low[count] = static_cast<std::uint16_t>(i);
      count += hashes[i] <= ceiling ? 1 : 0;
    }
    for (const std::size_t i : std::span(low).first(count)) {
      std::size_t slot = hashes[i] & (slots.size() - 1);
      while (slots[slot] != 0 && seen[slots[slot] - 1].key != hashes[i]) slot = (slot + 1) & (slots.size() - 1);
      if (slots[slot] == 0) {
        seen.push_back({.value = tallies.size(), .key = hashes[i]});
        tallies.emplace_back(first + i, 0);
        slots[slot] = static_cast<std::uint32_t>(seen.size());
      }
      ++tallies[slots[slot] - 1].second;
    }
    if (seen.size() < 2 * capacity_ && first + kBlock < rows) continue;
    hwy::VQSort(seen.data(), seen.size(), hwy::SortAscending());
    std::vector<Entry> found;
    found.reserve(std::min(seen.size(), capacity_));
    for (std::size_t k = 0; k < seen.size() && found.size() < capacity_; ++k) {
      const auto [row, copies] = tallies[seen[k].value];
      if (!is_gap(column, row)) found.push_back({seen[k].key, copies, measure(row)});
    }
    entries_.empty() ? void(entries_ = std::move(found)) : add(found);
    seen.clear(), tallies.clear();
    std::ranges::fill(slots, 0);
  }
}

void Sketch::add(const std::vector<Entry>& others) {
  std::vector<Entry> joined;
  joined.reserve(std::min(capacity_, entries_.size() + others.size()));
  auto other = others.begin();
  for (auto own = entries_.cbegin(); joined.size() < capacity_ && (own != entries_.end() || other != others.end());) {
    const bool takes_own = other == others.end() || (own != entries_.end() && own->hash <= other->hash);
    Entry& entry = joined.emplace_back(takes_own ? *own++ : *other++);
    if (other != others.end() && other->hash == entry.hash) entry.count += other++->count;
  }
  entries_ = std::move(joined);
}

double Sketch::distinct() const {
  const auto kept = static_cast<double>(entries_.size());
  return is_exact() || entries_.empty() ? kept : (kept - 1) * 0x1p64 / static_cast<double>(entries_.back().hash);
}

bool Sketch::is_mostly_distinct(double cells) const {
  return distinct() >= cells * std::min(0.9, is_exact() ? 1 : 1 - 3 / std::sqrt(static_cast<double>(capacity_)));
}

double Sketch::equal_pairs() const {
  double pairs = 0;
  for (const Entry& entry : entries_) pairs += static_cast<double>(entry.count) * static_cast<double>(entry.count - 1);
  return entries_.empty() ? 0 : pairs * distinct() / static_cast<double>(entries_.size());
}

}  // namespace tamis
