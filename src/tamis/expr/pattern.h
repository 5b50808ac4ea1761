#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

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
  const std::string& text() const;
  std::size_t group() const { return group_; }
  // Whether it treats all digits alike.
  bool ignores_digits() const { return ignores_digits_; }

  // A pattern that matches just this text.
  static std::string quoted(std::string_view text);

 private:
  std::shared_ptr<const re2::RE2> regex_;
  std::size_t group_;
  bool ignores_digits_;
};

// Finds patterns in some texts. Those that differ only in their digits share one search.
class PatternFinder {
 public:
  explicit PatternFinder(Texts texts) : texts_(std::move(texts)) {}

  // For each text, what `Pattern::find` gives, or a gap.
  Texts find(const Pattern& pattern);

 private:
  Texts texts_;
  std::optional<Levels> shapes_;  // Of the texts, with 0 for each digit.
};

}  // namespace tamis
