#include "tamis/stats/level_tally.h"

#include <algorithm>
#include <numeric>

#include "tamis/table/text_order.h"

namespace tamis {
namespace {

bool is_same_list(const Texts& a, const Texts& b) { return a.data() == b.data() && a.size() == b.size(); }

}  // namespace

void LevelTally::update(const Levels& cells) {
  rows_ += cells.codes.size();
  if (!is_same_list(latest_.names, cells.names)) settle();
  latest_.names = cells.names;
  latest_.counts.resize(cells.names.size() + 1);
  for (const std::int32_t code : cells.codes) ++latest_.counts[static_cast<std::size_t>(code) + 1];
}

void LevelTally::merge(const LevelTally& other) {
  rows_ += other.rows_;
  overflowed_ |= other.overflowed_;
  add(other.index_.names(), other.totals_);
  if (other.latest_.counts.empty()) return;
  if (is_same_list(latest_.names, other.latest_.names) && !latest_.counts.empty()) {
    std::ranges::transform(latest_.counts, other.latest_.counts, latest_.counts.begin(), std::plus());
  } else {
    settle();
    latest_ = other.latest_;
  }
}

void LevelTally::settle() {
  const ByCode latest = std::exchange(latest_, {});
  if (latest.counts.empty()) return;
  add(std::array{std::string_view("")}, latest.counts);
  add(latest.names, std::span(latest.counts).subspan(1));
}

// NOLINTNEXTLINE(misc-no-recursion): what `thin` adds again is within the capacity.
void LevelTally::add(std::span<const std::string_view> names, std::span<const std::size_t> counts) {
  std::vector<std::string_view> fresh;
  std::vector<std::size_t> fresh_counts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (counts[i] == 0) continue;
    if (const std::int32_t code = index_.find(names[i]); code != kLevelGap) {
      totals_[static_cast<std::size_t>(code)] += counts[i];
    } else if (!recounts_) {
      fresh.push_back(names[i]);
      fresh_counts.push_back(counts[i]);
    }
  }
  if (fresh.empty()) return;
  // A name may stand twice in a list.
  for (std::size_t i = 0; const std::string_view name : owned_.emplace_back(own_texts(fresh))) {
    const auto code = static_cast<std::size_t>(index_.add(name));
    totals_.resize(index_.names().size());
    totals_[code] += fresh_counts[i++];
  }
  if (totals_.size() > capacity_ + capacity_ / 2) thin();
}

void LevelTally::thin() {  // NOLINT(misc-no-recursion)
  std::vector<std::size_t> counts = totals_;
  std::ranges::nth_element(counts, counts.begin() + static_cast<std::ptrdiff_t>(capacity_), std::greater());
  const std::size_t cut = counts[capacity_];
  counts = std::exchange(totals_, {});
  for (std::size_t& count : counts) count -= std::min(count, cut);
  const std::vector<Texts> owned = std::exchange(owned_, {});
  add(std::exchange(index_, {}).names(), counts);
  overflowed_ = true;
}

bool LevelTally::end_pass() {
  settle();
  if (overflowed_ && !recounts_) {
    std::ranges::fill(totals_, 0);
    recounts_ = true;
    rows_ = 0;
    return false;
  }
  const bool keeps_all = !overflowed_ && totals_.size() <= capacity_;
  others_ = rows_;
  LevelCounts kept;
  for (const std::uint32_t code : text_order(index_.names())) {
    if (!keeps_all && totals_[code] * (capacity_ + 1) <= rows_) continue;
    kept.emplace_hint(kept.end(), index_.names()[code], totals_[code]);
    others_ -= totals_[code];
  }
  if (!kept.empty()) counts_ = std::make_shared<LevelCounts>(std::move(kept));
  std::tie(index_, owned_, totals_) = std::tuple<Dictionary, std::vector<Texts>, std::vector<std::size_t>>();
  return true;
}

const LevelCounts& LevelTally::counts() const {
  static const LevelCounts kNone;
  return counts_ ? *counts_ : kNone;
}

void LevelTally::serialise(Archive& archive) {
  settle();
  std::vector<std::string> names(index_.names().begin(), index_.names().end());
  LevelCounts known = counts();
  archive(capacity_, names, totals_, known, rows_, others_, overflowed_, recounts_);
  if (!archive.is_reading()) return;
  counts_ = std::make_shared<LevelCounts>(std::move(known));
  owned_ = {own_texts(std::vector<std::string_view>(names.begin(), names.end()))};
  index_ = {};
  for (const std::string_view name : owned_[0]) index_.add(name);
}

}  // namespace tamis
