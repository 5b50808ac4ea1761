#include "tamis/infer/level_index.h"

#include <algorithm>

#include "tamis/infer/gaps.h"

namespace tamis {

LevelIndex::LevelIndex(std::vector<std::string> levels, GapWords gap_words)
    : levels_(std::move(levels)), index_(levels_), gap_words_(gap_words) {
  const auto distance_from_blank = [](const std::string& level) {
    return (level.empty() ? 0 : 1) + (is_null_word(level) ? 0 : 1) + (is_gap_word(level) ? 0 : 1);
  };
  const auto nearest = std::ranges::min_element(levels_, {}, distance_from_blank);
  if (nearest != levels_.end() && is_gap(*nearest)) gap_level_ = static_cast<std::int32_t>(nearest - levels_.begin());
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

Buffer<std::int32_t> LevelIndex::look_up(const Levels& cells, CellCounter& unseen) const {
  constexpr std::int32_t kNotMet = -2;
  std::vector<std::int32_t> by_code(cells.names.size() + 1, kNotMet);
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
