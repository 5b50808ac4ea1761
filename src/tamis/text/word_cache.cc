#include "tamis/text/word_cache.h"

#include <tbb/concurrent_unordered_map.h>

#include <atomic>
#include <string>

#include "tamis/table/levels.h"

namespace tamis {

struct WordCache::Entries {
  struct Entry {
    std::string text;
    std::string words;  // Each ends with a zero byte.
  };

  static constexpr std::size_t kEntryBytes = 160;  // Beside its texts.

  tbb::concurrent_unordered_map<std::uint64_t, Entry> by_hash;
  std::atomic<std::size_t> bytes = 0;
  std::size_t most_bytes = 0;
};

WordCache::WordCache(std::size_t most_bytes) : entries_(std::make_unique<Entries>()) {
  entries_->most_bytes = most_bytes;
}

WordCache::~WordCache() = default;

bool WordCache::find(std::string_view text, std::vector<std::string_view>& words) const {
  const auto found = entries_->by_hash.find(hash_text(text));
  if (found == entries_->by_hash.end() || found->second.text != text) return false;
  words.clear();
  for (std::string_view rest = found->second.words; !rest.empty(); rest.remove_prefix(words.back().size() + 1))
    words.push_back(rest.substr(0, rest.find('\0')));
  return true;
}

void WordCache::add(std::string_view text, std::span<const std::string_view> words) {
  std::size_t length = words.size();
  for (const std::string_view word : words) length += word.size();
  entries_->bytes += Entries::kEntryBytes + text.size() + length;
  if (entries_->bytes > entries_->most_bytes) return;
  Entries::Entry entry{std::string(text), {}};
  entry.words.reserve(length);
  for (const std::string_view word : words) entry.words.append(word) += '\0';
  entries_->by_hash.emplace(hash_text(text), std::move(entry));
}

}  // namespace tamis
