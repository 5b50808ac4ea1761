#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/table/levels.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace tamis {

// A regular expression in RE2's syntax, and one of its groups. Matching takes time in proportion to the text.
class Pattern {
 public:
  // Group 0 is the whole match. A mistake in the pattern is an error.
  Pattern(const std::string& text, std::size_t group);

  // That group of the first match.
  std::optional<std::string_view> find(std::string_view cell) const;
  // Whether it treats all digits alike.
  bool ignores_digits() const { return ignores_digits_; }

  // A pattern that matches just this text.
  static std::string quoted(std::string_view text);

 private:
  std::shared_ptr<const re2::RE2> regex_;
  std::size_t group_;
  bool ignores_digits_;
};

// Finds a pattern in many cells, on one thread. Cells that differ only in their digits share one search.
class PatternFinder {
 public:
  explicit PatternFinder(const Pattern& pattern) : pattern_(&pattern), remembers_(pattern.ignores_digits()) {}

  std::optional<std::string_view> operator()(std::string_view cell);

 private:
  const Pattern* pattern_;
  bool remembers_;
  std::size_t searches_ = 0;
  std::string shape_;
  std::deque<std::string> shapes_;
  Dictionary index_;
  std::vector<std::optional<std::string_view>> found_;  // In each shape.
};

}  // namespace tamis
