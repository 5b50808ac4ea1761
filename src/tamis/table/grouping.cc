#include "tamis/table/grouping.h"

#include <algorithm>
#include <numeric>

#include "tamis/table/levels.h"
#include "tamis/table/text_order.h"

namespace tamis {

Grouping::Grouping(const Levels& levels) : starts(1), rows(levels.codes.size()) {
  std::vector<std::size_t> ends(levels.names.size() + 1);  // From that of gaps.
  for (const std::int32_t code : levels.codes) ++ends[static_cast<std::size_t>(code) + 1];
  std::vector<std::string_view> used;
  std::vector<std::size_t> places;  // Of those in `ends`.
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (ends[i] == 0) continue;
    used.push_back(i == 0 ? "" : levels.names[i - 1]);
    places.push_back(i);
  }
  for (const std::uint32_t position : text_order(used)) {
    const std::string_view name = used[position];
    if (names.empty() || names.back() != name) {
      names.emplace_back(name);
      starts.push_back(starts.back());
    }
    const std::size_t count = std::exchange(ends[places[position]], starts.back());
    starts.back() += count;
  }
  for (std::uint32_t row = 0; row < rows.size(); ++row)
    rows.writable()[ends[static_cast<std::size_t>(levels.codes[row]) + 1]++] = row;
}

std::shared_ptr<const Grouping> GroupingCache::of(const Levels& levels, std::size_t most) {
  const std::scoped_lock lock(mutex_);
  if (!grouping_ || !std::ranges::equal(last_.codes, levels.codes) || !std::ranges::equal(last_.names, levels.names)) {
    const Levels distinct = compact(levels);
    if (distinct.names.size() > most) return nullptr;
    grouping_ = std::make_shared<Grouping>(distinct);
    last_ = levels;
  }
  return grouping_->names.size() > most ? nullptr : grouping_;
}

}  // namespace tamis
