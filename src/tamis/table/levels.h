// Turns text into codes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

template <class Word>
std::uint64_t load_bytes(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// As ==, which calls a function even for the shortest texts.
inline bool are_equal(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size() || size == 0 || size > 16) return a == b;
  const auto ends_agree = [&]<class Word>(Word /*width*/) {
    const std::size_t last = size - sizeof(Word);
    return load_bytes<Word>(&a[0]) == load_bytes<Word>(&b[0]) &&
           load_bytes<Word>(&a[last]) == load_bytes<Word>(&b[last]);
  };
  if (size < 4) return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
  return size < 8 ? ends_agree(std::uint32_t{}) : ends_agree(std::uint64_t{});
}

// The same on every machine, since the sample of rows depends on it.
std::uint64_t hash_text(std::string_view text);

// Numbers distinct texts in the order that it meets them. It keeps views, not copies.
class Dictionary {
 public:
  Dictionary() = default;
  // With room for about so many texts.
  explicit Dictionary(std::size_t room) : slots_(std::bit_ceil(3 * room + 16)) { names_.reserve(room); }

  std::int32_t add(std::string_view text) { return add(text, hash_text(text)); }
  // Writes the code of each. Gaps stay gaps.
  void add_all(std::span<const std::string_view> texts, std::int32_t* codes);
  // The code of `text`, or kLevelGap.
  std::int32_t find(std::string_view text) const { return slots_[slot_of(text, hash_text(text))].code; }
  // The same for each of many, and several times as fast.
  void find_all(std::span<const std::string_view> texts, std::int32_t* codes) const;
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t code = kLevelGap;
  };

  template <class Visit>
  void for_each_hashed(std::span<const std::string_view> texts, const Visit& visit) const;
  std::int32_t add(std::string_view text, std::uint64_t hash);
  std::size_t slot_of(std::string_view text, std::uint64_t hash) const;
  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<std::string_view> names_;
};

// Any column but an opaque one as levels, which own their names. Numbers and times are named as they are written,
// except that a whole number has no decimal point.
Levels to_levels(const Column& column);

// A level for each cell, which spares looking for repeats in texts that have few.
Levels as_levels_each(const Texts& texts);

// Whether work on each name would cost far more than work on each cell, as in a few rows of a large category.
constexpr bool has_idle_names(std::size_t names, std::size_t cells) { return names > 1024 + 16 * cells; }

// The same cells, with each name that is in use listed once.
Levels compact(const Levels& levels);

// The number of cells with each name.
std::vector<std::size_t> count_levels(const Levels& levels);

// In both of these, the empty name is that of blank cells.
using LevelCounts = std::map<std::string, std::size_t, std::less<>>;
void add_level_counts(const Levels& levels, LevelCounts& counts);

struct LevelRows {
  std::string name;
  std::vector<std::uint32_t> rows;
};
std::vector<LevelRows> rows_by_level(const Levels& levels);

// The names that a column's cells have, sorted as below.
std::vector<std::string> sorted_levels(const Column& column);

// By value if all are numbers, and otherwise by code point. The empty name comes last.
void sort_levels(std::vector<std::string>& names);

}  // namespace tamis
