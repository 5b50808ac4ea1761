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

bool LevelIndex::is_gap(std::string_view text) const {
  if (gap_words_ == GapWords::none) return text.empty();
  return gap_words_ == GapWords::all ? is_gap_word(text) : is_null_word(text);
}

std::int32_t LevelIndex::find(std::string_view text) const {
  if (const auto found = index_.find(text)) return static_cast<std::int32_t>(*found);
  // A column of truth values is often saved as one of 0 and 1.
  if (const auto truth = text == "0" || text == "1" ? index_.find(text == "1" ? "true" : "false") : std::nullopt)
    return static_cast<std::int32_t>(*truth);
  return is_gap(text) ? gap_level_ : kUnseen;
}

// The batches of a table in memory share one list of names, which is matched whole when it comes a second time.
std::shared_ptr<const LevelIndex::Match> LevelIndex::match_for(const Levels& cells) const {
  if (cells.names.size() < 256 || !cells.names.owner()) return nullptr;
  const std::scoped_lock lock(last_->mutex);
  const bool is_same = last_->owner.lock() == cells.names.owner() && last_->names.data() == cells.names.data() &&
                       last_->names.size() == cells.names.size();
  if (!is_same) {
    std::tie(last_->owner, last_->names, last_->match) =
        std::tuple(cells.names.owner(), std::span(cells.names), nullptr);
  } else if (!last_->match) {
    Match match{{find({})}};
    for (const std::string_view name : cells.names) match.by_code.push_back(find(name));
    last_->match = std::make_shared<Match>(std::move(match));
  }
  return last_->match;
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
