#include "tamis/table/levels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <ranges>
#include <string>
#include <utility>

#include "tamis/base/random.h"
#include "tamis/table/text_order.h"

namespace tamis {
namespace {

Levels encode(const Texts& texts) {
  constexpr std::size_t kMostExpected = 1300;
  constexpr std::size_t kTried = 8;
  // If the first texts all differ, most others will.
  const auto first = std::span(texts).first(std::min(kTried, texts.size()));
  const bool differ = std::ranges::all_of(first, [&](std::string_view text) {
    return std::ranges::count_if(first, std::bind_front(are_equal, text)) == 1;
  });
  Dictionary dictionary(differ ? std::min(texts.size(), kMostExpected) : 0);
  Buffer<std::int32_t> codes(texts.size());
  dictionary.add_all(texts, codes.writable());
  return {std::move(codes), own_texts(dictionary.names())};
}

// Cells are told apart by their bytes, so that only the distinct ones are spelt.
template <class T>
Levels name_values(const Column& column, const Buffer<T>& cells) {
  Dictionary distinct;
  Buffer<std::int32_t> codes(cells.size());
  std::string bytes;
  std::vector<std::size_t> starts = {0};
  std::array<std::string_view, 256> block;
  for (std::size_t first = 0; first < cells.size(); first += block.size()) {
    const std::size_t count = std::min(block.size(), cells.size() - first);
    for (std::size_t i = 0; i < count; ++i)
      block[i] = {reinterpret_cast<const char*>(&cells[first + i]), sizeof(T)};  // NOLINT(*-reinterpret-cast)
    distinct.add_all(std::span(block).first(count), codes.writable() + first);
    for (std::size_t row = first; starts.size() <= distinct.names().size(); ++row) {
      if (std::cmp_less(codes[row] + 1, starts.size())) continue;
      append_cell(column, row, bytes);
      if (std::string_view(bytes).substr(starts.back()) == "-0") bytes.erase(starts.back(), 1);
      starts.push_back(bytes.size());
    }
  }
  const Texts names = Texts::generate(starts.size() - 1, [&](std::size_t code) {
    const std::size_t length = starts[code + 1] - starts[code];
    return length == 0 ? std::string_view() : std::string_view(bytes).substr(starts[code], length);
  });
  // Other cells can share a name, or lack one.
  if (std::holds_alternative<Integers>(column) && count_gaps(column) == 0) return {std::move(codes), own_texts(names)};
  const Levels spelt = encode(names);
  for (std::int32_t& code : std::span(codes.writable(), codes.size()))
    code = spelt.codes[static_cast<std::size_t>(code)];
  return {std::move(codes), spelt.names};
}

}  // namespace

std::uint64_t hash_text(std::string_view text) {
  const char* bytes = text.data();
  const std::size_t size = text.size();
  std::uint64_t hash = size * kGoldenRatio;
  if (size >= 8) {
    for (std::size_t i = 0; i + 8 < size; i += 8) hash = mix(hash ^ load_bytes<std::uint64_t>(bytes + i));
    hash ^= load_bytes<std::uint64_t>(bytes + size - 8);
  } else if (size >= 4) {
    hash ^= load_bytes<std::uint32_t>(bytes) << 32U | load_bytes<std::uint32_t>(bytes + size - 4);
  } else if (size > 0) {
    hash ^= load_bytes<std::uint8_t>(bytes) << 16U | load_bytes<std::uint8_t>(bytes + size / 2) << 8U |
            load_bytes<std::uint8_t>(bytes + size - 1);
  }
  return mix(hash);
}

std::size_t Dictionary::slot_of(std::string_view text, std::uint64_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.code == kLevelGap) return at;
    if (slot.hash == static_cast<std::uint32_t>(hash) && are_equal(names_[static_cast<std::size_t>(slot.code)], text))
      return at;
  }
}

template <class Visit>
void Dictionary::for_each_hashed(std::span<const std::string_view> texts, const Visit& visit) const {
  constexpr std::size_t kBlock = 32;
  constexpr std::size_t kCachedNames = 1024;
  const auto slot_at = [&](std::uint64_t hash) { return &slots_[hash & (slots_.size() - 1)]; };
  const auto name_at = [&](std::uint64_t hash) {
    return &names_[static_cast<std::size_t>(std::max(0, slot_at(hash)->code))];
  };
  std::array<std::uint64_t, kBlock> hashes{};
  for (std::size_t first = 0; first < texts.size(); first += kBlock) {
    const std::span block = texts.subspan(first, std::min(kBlock, texts.size() - first));
    std::ranges::transform(block, hashes.begin(), hash_text);
    // A search follows three pointers. Those of a block are fetched together, one link at a time.
    if (names_.size() > kCachedNames) {
      const std::span own = std::span(hashes).first(block.size());
      for (const std::uint64_t hash : own) __builtin_prefetch(slot_at(hash));
      for (const std::uint64_t hash : own) __builtin_prefetch(name_at(hash));
      for (const std::uint64_t hash : own) __builtin_prefetch(name_at(hash)->data());
    }
    for (std::size_t i = 0; i < block.size(); ++i) visit(first + i, hashes[i]);
  }
}

void Dictionary::add_all(std::span<const std::string_view> texts, std::int32_t* codes) {
  for_each_hashed(texts, [&](std::size_t i, std::uint64_t hash) {
    codes[i] = texts[i].data() == nullptr ? kLevelGap : add(texts[i], hash);
  });
}

void Dictionary::find_all(std::span<const std::string_view> texts, std::int32_t* codes) const {
  for_each_hashed(texts, [&](std::size_t i, std::uint64_t hash) { codes[i] = slots_[slot_of(texts[i], hash)].code; });
}

std::int32_t Dictionary::add(std::string_view text, std::uint64_t hash) {
  Slot& slot = slots_[slot_of(text, hash)];
  if (slot.code != kLevelGap) return slot.code;
  const auto code = static_cast<std::int32_t>(names_.size());
  slot = {.hash = static_cast<std::uint32_t>(hash), .code = code};
  names_.push_back(text);
  if (names_.size() * 3 > slots_.size()) grow();
  return code;
}

void Dictionary::grow() {
  std::vector<Slot> larger(slots_.size() * 4);
  const std::size_t mask = larger.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.code == kLevelGap) continue;
    std::size_t at = slot.hash & mask;
    while (larger[at].code != kLevelGap) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

Levels to_levels(const Column& column) {
  if (const auto* levels = std::get_if<Levels>(&column)) return *levels;
  if (const auto* texts = std::get_if<Texts>(&column)) return encode(*texts);
  if (const auto* times = std::get_if<Times>(&column)) return name_values(column, times->ticks);
  if (const auto* integers = std::get_if<Integers>(&column)) return name_values(column, *integers);
  const Reals reals = to_reals(column);
  return name_values(reals, reals);
}

Levels as_levels_each(const Texts& texts) {
  const auto code_at = [&](std::size_t row) { return texts[row].empty() ? kLevelGap : static_cast<std::int32_t>(row); };
  return {Buffer<std::int32_t>::generate(texts.size(), code_at), texts};
}

Levels compact(const Levels& levels) {
  Dictionary dictionary;
  Buffer<std::int32_t> codes(levels.codes.size());
  // The codes that are new in a block are looked up together.
  constexpr std::size_t kBlock = 512;
  constexpr std::int32_t kNotMet = -2;
  const bool remembers = !has_idle_names(levels.names.size(), levels.codes.size());
  std::vector<std::int32_t> renamed(remembers ? levels.names.size() + 1 : 0, kNotMet);  // From that of a gap.
  std::vector<std::string_view> texts;
  std::vector<std::size_t> places;
  std::vector<std::int32_t> found(std::min(kBlock, codes.size()));
  for (std::size_t first = 0; first < codes.size(); first += kBlock) {
    const std::size_t end = std::min(first + kBlock, codes.size());
    texts.clear(), places.clear();
    for (std::size_t row = first; row < end; ++row) {
      const auto place = static_cast<std::size_t>(levels.codes[row] - kLevelGap);
      if (remembers && renamed[place] != kNotMet) continue;
      if (remembers) renamed[places.emplace_back(place)] = kLevelGap;
      texts.push_back(place > 0 && levels[row].data() == nullptr ? "" : levels[row]);
    }
    dictionary.add_all(texts, remembers ? found.data() : codes.writable() + first);
    for (std::size_t i = 0; i < places.size(); ++i) renamed[places[i]] = found[i];
    for (std::size_t row = first; remembers && row < end; ++row)
      codes.writable()[row] = renamed[static_cast<std::size_t>(levels.codes[row] - kLevelGap)];
  }
  return {std::move(codes), Texts::copy_of(dictionary.names()).holding(levels.names.owner()), levels.boolean};
}

std::vector<std::size_t> count_levels(const Levels& levels) {
  std::vector<std::size_t> counts(levels.names.size());
  for (const std::int32_t code : levels.codes) {
    if (code != kLevelGap) ++counts[static_cast<std::size_t>(code)];
  }
  return counts;
}

void add_level_counts(const Levels& levels, LevelCounts& counts) {
  const std::vector<std::size_t> by_code = count_levels(levels);
  for (std::size_t code = 0; code < by_code.size(); ++code) {
    if (by_code[code] > 0) counts[std::string(levels.names[code])] += by_code[code];
  }
  if (const std::size_t gaps = count_gaps(levels); gaps > 0) counts[""] += gaps;
}

std::vector<LevelRows> rows_by_level(const Levels& levels) {
  const Levels distinct = compact(levels);
  std::vector<LevelRows> parts(distinct.names.size() + 1);
  for (std::size_t code = 0; const std::size_t count : count_levels(distinct)) {
    parts[code + 1].name = distinct.names[code];
    parts[++code].rows.reserve(count);
  }
  for (std::uint32_t row = 0; row < distinct.codes.size(); ++row)
    parts[static_cast<std::size_t>(distinct.codes[row]) + 1].rows.push_back(row);
  std::erase_if(parts, [](const LevelRows& part) { return part.rows.empty(); });
  return parts;
}

std::vector<std::string> sorted_levels(const Column& column) {
  const Texts names = compact(to_levels(column)).names;
  std::vector<std::string> sorted(names.begin(), names.end());
  sort_levels(sorted);
  return sorted;
}

void sort_levels(std::vector<std::string>& names) {
  const auto value_of = [](const std::string& name) {
    double value = kGap;
    return std::from_chars(name.data(), name.data() + name.size(), value).ptr == name.data() + name.size() ? value
                                                                                                           : kGap;
  };
  const auto rearrange = [](std::span<std::string> texts, const auto& order) {
    std::vector<std::string> before(std::make_move_iterator(texts.begin()), std::make_move_iterator(texts.end()));
    for (std::size_t i = 0; const std::size_t position : order) texts[i++] = std::move(before[position]);
  };
  if (!std::ranges::is_sorted(names))
    rearrange(names, text_order(std::vector<std::string_view>(names.begin(), names.end())));
  const std::span named(names.begin() + (!names.empty() && names[0].empty() ? 1 : 0), names.end());
  std::vector<std::pair<double, std::size_t>> values;
  for (const std::string& name : named) {
    const double value = value_of(name);
    if (std::isnan(value)) break;
    values.emplace_back(value, values.size());
  }
  if (values.size() == named.size()) {
    std::ranges::stable_sort(values);
    rearrange(named, std::views::values(values));
  }
  std::ranges::rotate(names, names.end() - std::ssize(named));
}

}  // namespace tamis
