#include "tamis/stats/level_tally.h"

#include <algorithm>

namespace tamis {

void LevelTally::update(const Levels& cells) {
  rows_ += cells.codes.size();
  add_level_counts(cells, counts_);
  if (candidates_)
    std::erase_if(counts_, [&](const auto& entry) { return !std::ranges::binary_search(*candidates_, entry.first); });
  thin();
}

void LevelTally::merge(const LevelTally& other) {
  rows_ += other.rows_;
  overflowed_ |= other.overflowed_;
  for (const auto& [level, count] : other.counts_) counts_[level] += count;
  thin();
}

void LevelTally::thin() {
  if (candidates_ || counts_.size() <= capacity_ + capacity_ / 2) return;
  std::vector<std::size_t> counts;
  counts.reserve(counts_.size());
  for (const auto& entry : counts_) counts.push_back(entry.second);
  std::ranges::nth_element(counts, counts.begin() + static_cast<std::ptrdiff_t>(capacity_), std::greater());
  std::erase_if(counts_, [&](const auto& entry) { return entry.second <= counts[capacity_]; });
  for (auto& entry : counts_) entry.second -= counts[capacity_];
  overflowed_ = true;
}

bool LevelTally::end_pass() {
  if (overflowed_ && !candidates_) {
    std::vector<std::string> names;
    for (const auto& entry : std::exchange(counts_, {})) names.push_back(entry.first);
    candidates_ = std::make_shared<std::vector<std::string>>(std::move(names));
    rows_ = 0;
    return false;
  }
  if (overflowed_ || counts_.size() > capacity_)
    std::erase_if(counts_, [&](const auto& entry) { return entry.second * (capacity_ + 1) <= rows_; });
  candidates_ = nullptr;
  others_ = rows_;
  for (const auto& entry : counts_) others_ -= entry.second;
  return true;
}

void LevelTally::serialise(Archive& archive) {
  auto candidates = candidates_ ? std::optional(*candidates_) : std::nullopt;
  archive(capacity_, counts_, rows_, others_, overflowed_, candidates);
  if (archive.is_reading())
    candidates_ = candidates ? std::make_shared<std::vector<std::string>>(std::move(*candidates)) : nullptr;
}

}  // namespace tamis
