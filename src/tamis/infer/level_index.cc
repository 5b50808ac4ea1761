#include "tamis/infer/level_index.h"

#include <algorithm>

#include "tamis/infer/gaps.h"

namespace tamis {

LevelIndex::LevelIndex(std::vector<std::string> levels, GapWords gap_words)
    : levels_(std::move(levels)), index_(levels_), gap_words_(gap_words) {
  const auto distance_from_blank = [](const std::string& level) {
    return (level.empty() ? 0 : 1) + (is_null_word(level) ? 0 : 1) + (is_gap_word(level) ? 0 : 1);
  };
  int least = 3;
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const int distance = is_gap(levels_[i]) ? distance_from_blank(levels_[i]) : least;
    if (distance < least) std::tie(least, gap_level_) = std::pair(distance, static_cast<std::int32_t>(i));
  }
}

std::shared_ptr<const LevelIndex> LevelIndex::shared(std::vector<std::string> levels) {
  thread_local std::weak_ptr<const LevelIndex> last;
  std::shared_ptr<const LevelIndex> index = last.lock();
  if (!index || index->levels_ != levels) last = index = std::make_shared<LevelIndex>(std::move(levels));
  return index;
}

bool LevelIndex::is_gap(std::string_view text) const {
  if (gap_words_ == GapWords::none) return text.empty();
  return gap_words_ == GapWords::all ? is_gap_word(text) : is_null_word(text);
}

std::int32_t LevelIndex::find(std::string_view text) const {
  const auto found = index_.find(text);
  return found ? static_cast<std::int32_t>(*found) : stand_in_for(text);
}

std::vector<std::int32_t> LevelIndex::find_all(std::span<const std::string_view> texts) const {
  std::vector<std::int32_t> found = index_.find_all(texts);
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = found[i] < 0 ? stand_in_for(texts[i]) : found[i];
  return found;
}

std::int32_t LevelIndex::stand_in_for(std::string_view text) const {
  // A column of truth values is often saved as one of 0 and 1.
  if (const auto truth = text == "0" || text == "1" ? index_.find(text == "1" ? "true" : "false") : std::nullopt)
    return static_cast<std::int32_t>(*truth);
  return is_gap(text) ? gap_level_ : kUnseen;
}

// The batches of a table in memory share one list of names, which is matched whole when it comes a second time.
std::shared_ptr<const LevelIndex::Match> LevelIndex::match_for(const Levels& cells) const {
  if (cells.names.size() < 256 || !cells.names.owner()) return nullptr;
  std::deque<Names>& lists = recent_->lists;
  const auto is_same = [&](const Names& list) {
    return list.names.data() == cells.names.data() && list.names.size() == cells.names.size() &&
           list.owner.lock() == cells.names.owner();
  };
  std::unique_lock lock(recent_->mutex);
  const auto met = std::ranges::find_if(lists, is_same);
  if (met == lists.end()) {
    std::erase_if(lists, [](const Names& list) { return list.owner.expired(); });
    if (lists.size() == 16) lists.pop_front();
    lists.push_back({cells.names.owner(), cells.names});
    return nullptr;
  }
  if (met->match) return met->match;
  lock.unlock();
  const auto match = std::make_shared<Match>(Match{find_all(cells.names)});
  match->by_code.insert(match->by_code.begin(), find({}));
  lock.lock();
  if (const auto list = std::ranges::find_if(lists, is_same); list != lists.end()) list->match = match;
  return match;
}

Buffer<std::int32_t> LevelIndex::look_up(const Levels& cells, CellCounter& unseen) const {
  constexpr std::int32_t kNotMet = -2;
  const std::shared_ptr<const Match> known = match_for(cells);
  std::vector<std::int32_t> by_code(known ? 0 : cells.names.size() + 1, kNotMet);
  if (known) {
    return Buffer<std::int32_t>::generate(cells.codes.size(), [&](std::size_t row) {
      const std::int32_t level = known->by_code[static_cast<std::size_t>(cells.codes[row]) + 1];
      if (level == kUnseen) unseen.add(cells[row], 1);
      return level;
    });
  }
  // Many names are found sooner together.
  if (std::min(cells.names.size(), cells.codes.size()) >= 1024) {
    std::vector<std::size_t> places;
    std::vector<std::string_view> names;
    for (std::size_t row = 0; row < cells.codes.size(); ++row) {
      const std::size_t place = static_cast<std::size_t>(cells.codes[row]) + 1;
      if (std::exchange(by_code[place], kUnseen) == kNotMet) places.push_back(place), names.push_back(cells[row]);
    }
    for (std::size_t i = 0; const std::int32_t level : find_all(names)) {
      if (level == kUnseen) unseen.add(names[i], 0);
      by_code[places[i++]] = level;
    }
  }
  return Buffer<std::int32_t>::generate(cells.codes.size(), [&](std::size_t row) {
    std::int32_t& level = by_code[static_cast<std::size_t>(cells.codes[row]) + 1];
    if (level == kNotMet) {
      level = find(cells[row]);
      if (level == kUnseen) unseen.add(cells[row], 0);
    }
    unseen.count += level == kUnseen ? 1 : 0;
    return level;
  });
}

}  // namespace tamis
