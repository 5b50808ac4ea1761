#include "tamis/steps/encode/level_index.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

GapWords gap_words_of(const Options& options) {
  return options.text("gap_words") == "null" ? GapWords::null : GapWords::all;
}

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

DriftBaseline usual_unseen(const LevelCounts& counts) {
  std::size_t rows = 0;
  std::size_t alone = 0;
  for (const auto& [level, count] : counts) {
    rows += count;
    alone += count == 1 ? 1 : 0;
  }
  return {alone, rows};
}

void describe_unseen(const CellCounter& unseen, std::size_t rows, DriftBaseline usual, Findings& findings) {
  const std::string examples = listed(unseen.examples, CellCounter::kExamples);
  usual.describe({Topic::unseen, "", unseen.count,
                  fmt::format("{} a level that the recipe does not know ({})",
                              counted(unseen.count, "cell has", "cells have"), examples)},
                 rows, "have an unseen level", findings);
}

}  // namespace tamis
