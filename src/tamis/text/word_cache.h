#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace tamis {

// The words of texts that a fit meets many times: in its passes, in the score's splits and in the output. Any number of
// threads may use it.
class WordCache {
 public:
  // It takes no more texts once it holds about so many bytes.
  explicit WordCache(std::size_t most_bytes);
  WordCache(const WordCache&) = delete;
  WordCache& operator=(const WordCache&) = delete;
  ~WordCache();

  // Returns false if it lacks the text. The words last as long as the cache.
  bool find(std::string_view text, std::vector<std::string_view>& words) const;
  // No word may be empty, or hold a zero byte.
  void add(std::string_view text, std::span<const std::string_view> words);

 private:
  struct Entries;
  std::unique_ptr<Entries> entries_;
};

}  // namespace tamis
