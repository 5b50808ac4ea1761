#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/convert.h"
#include "tamis/infer/names.h"
#include "tamis/table/levels.h"

namespace tamis {

// The words that stand in for a blank cell and for each other: any that can spell a gap, NA and the like, or none.
enum class GapWords : std::uint8_t { all, null, none };

// The levels that a category had in training. The empty name is the level of blank cells.
//
// A new cell matches a level exactly, or else apart from case. A blank cell, NA and the like stand in for each other
// where the training rows had only some of them.
class LevelIndex {
 public:
  static constexpr std::int32_t kUnseen = -1;

  LevelIndex() = default;
  explicit LevelIndex(std::vector<std::string> levels, GapWords gap_words = GapWords::all);

  // Columns that are learned by group mostly have the same groups. These then share one index, and its matches.
  static std::shared_ptr<const LevelIndex> shared(std::vector<std::string> levels);

  const std::vector<std::string>& levels() const { return levels_; }

  // The index of each cell's level. Cells without one are counted in `unseen`.
  Buffer<std::int32_t> look_up(const Levels& cells, CellCounter& unseen) const;

  std::int32_t find(std::string_view text) const;

 private:
  struct Match {
    std::vector<std::int32_t> by_code;  // From that of a gap.
  };

  // A list of names that was looked up.
  struct Names {
    std::weak_ptr<const void> owner;
    std::span<const std::string_view> names;
    std::shared_ptr<const Match> match;
  };

  struct RecentNames {
    std::mutex mutex;
    std::deque<Names> lists;  // About one for each thread.
  };

  bool is_gap(std::string_view text) const;
  std::int32_t stand_in_for(std::string_view text) const;
  std::vector<std::int32_t> find_all(std::span<const std::string_view> texts) const;
  std::shared_ptr<const Match> match_for(const Levels& cells) const;

  std::vector<std::string> levels_;
  NameIndex index_;
  GapWords gap_words_ = GapWords::all;
  std::int32_t gap_level_ = kUnseen;
  std::shared_ptr<RecentNames> recent_ = std::make_shared<RecentNames>();
};

}  // namespace tamis
