#include "tamis/stats/sketch.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace tamis {

void Sketch::update(const Column& column, const std::function<double(std::size_t)>& measure) {
  constexpr std::size_t kBlock = 16'384;
  if (capacity_ == 0 || std::holds_alternative<Opaque>(column)) return;
  std::vector<std::uint64_t> hashes;
  std::vector<hwy::K64V64> low;
  for (std::size_t first = 0; first < size(column); first += kBlock) {
    hashes.assign(std::min(kBlock, size(column) - first), 0);
    hash_cells(slice(column, first, hashes.size()), hashes);
    const std::uint64_t ceiling = is_exact() ? ~std::uint64_t{0} : entries_.back().hash;
    low.resize(hashes.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      low[count] = {.value = first + i, .key = hashes[i]};
      count += hashes[i] <= ceiling ? 1 : 0;
    }
    hwy::VQSort(low.data(), count, hwy::SortAscending());
    std::vector<Entry> found;
    for (std::size_t start = 0, end = 0; start < count && found.size() < capacity_; start = end) {
      while (end < count && low[end].key == low[start].key) ++end;
      if (!is_gap(column, low[start].value)) found.push_back({low[start].key, end - start, measure(low[start].value)});
    }
    add(found);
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

double Sketch::equal_pairs() const {
  double pairs = 0;
  for (const Entry& entry : entries_) pairs += static_cast<double>(entry.count) * static_cast<double>(entry.count - 1);
  return entries_.empty() ? 0 : pairs * distinct() / static_cast<double>(entries_.size());
}

}  // namespace tamis
