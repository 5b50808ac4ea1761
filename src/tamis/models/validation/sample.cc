#include "tamis/models/validation/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/table/hashing.h"

namespace tamis {

Sampler::Sampler(std::span<const std::size_t> counts, std::size_t size, std::uint64_t seed, double least_share)
    : seed_(seed) {
  const auto rows = static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
  const double floor = static_cast<double>(size) / (static_cast<double>(counts.size()) / least_share);
  for (const std::size_t count : counts) {
    rates_.push_back(
        std::max(static_cast<double>(size) / rows, floor / static_cast<double>(std::max<std::size_t>(1, count))));
  }
}

std::vector<std::uint32_t> Sampler::choose(const Batch& batch) const {
  // Nearly every row fails the test by the highest rate, which needs only its key. `uniform` drops a draw's last
  // 11 bits.
  const double highest = std::ranges::max(rates_);
  const std::uint64_t most = highest < 1 ? static_cast<std::uint64_t>(highest * 0x1p64) | 0x7ffU : ~std::uint64_t{0};
  std::vector<std::uint32_t> rows;
  for (const std::uint32_t row : rows_drawn(batch.keys, seed_, most)) {
    if (!batch.target.empty() && std::isnan(batch.target[row])) continue;
    if (!batch.weights.empty() && batch.weights[row] == 0) continue;
    const double rate = rates_[rates_.size() == 1 ? 0 : static_cast<std::size_t>(batch.target[row])];
    if (rate >= 1 || Random(seed_ ^ batch.keys[row]).uniform() < rate) rows.push_back(row);
  }
  return rows;
}

Buffer<std::uint32_t> SampleCache::rows(const Sampler& sampler, const Batch& batch) {
  constexpr std::size_t kMostEntries = 32;
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.keys.data() == batch.keys.data() && entry.keys.size() == batch.rows && entry.sampler == sampler;
  });
  if (known != entries_.end()) return known->rows;
  lock.unlock();
  Entry entry{sampler, batch.keys, Buffer<std::uint32_t>::copy_of(sampler.choose(batch))};
  lock.lock();
  if (entries_.size() == kMostEntries) entries_.pop_back();
  return entries_.emplace_front(std::move(entry)).rows;
}

}  // namespace tamis
