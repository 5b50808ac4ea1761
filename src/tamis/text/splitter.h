// Text to words. They are folded (NFKC_Casefold), and have no punctuation.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tamis {

enum class Language : std::uint8_t { english, chinese };
inline constexpr std::array<std::string_view, 2> kLanguageNames = {"english", "chinese"};

std::vector<std::string> stop_words_of(Language language);

struct WordOptions {
  bool stem = false;
  std::vector<std::string> protect;  // Terms that are never split, stemmed or stopped. The longest that fits wins.
  std::vector<std::string> stop_words;
};

// Those options, ready for use by any number of threads.
class WordRules {
 public:
  explicit WordRules(const WordOptions& options);

  // What a word counts as: itself, its stem, or nothing for a stop word.
  std::string form_of(std::string_view word) const;
  // The length of the protected term that folded text starts with, or 0.
  std::size_t protected_prefix(std::string_view text) const;
  bool protects_terms() const { return !protected_.empty(); }

 private:
  bool stem_;
  std::set<std::string, std::less<>> stop_words_;
  std::set<std::string, std::less<>> protected_;
};

// For one thread. ASCII is split at anything but letters, digits and "_", apart from "'" between letters and "." or ","
// between digits. Runs with other characters go to ICU, whose dictionaries split Chinese, Japanese and Thai.
class Splitter {
 public:
  // The rules must outlive it.
  explicit Splitter(const WordRules& rules);
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter();

  // The words before `form_of`. They last until the next call.
  std::span<const std::string_view> split(std::string_view text);
  // The words after it.
  std::vector<std::string> forms(std::string_view text);

 private:
  struct Breaker;

  void split_plain(std::string_view text);

  const WordRules* rules_;
  std::unique_ptr<Breaker> breaker_;
  std::string folded_;
  std::vector<std::string_view> words_;
};

}  // namespace tamis
