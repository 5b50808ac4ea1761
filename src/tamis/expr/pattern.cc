#include "tamis/expr/pattern.h"

#include <algorithm>
#include <array>
#include <utility>

#include <re2/re2.h>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"

namespace tamis {
namespace {

constexpr std::size_t kMostGroups = 9;
constexpr std::size_t kFewTexts = 4;

Levels shapes_of(const Texts& texts) {
  std::size_t size = 0;
  for (const std::string_view text : texts) size += text.size();
  std::string bytes(size, '0');
  char* next = bytes.data();
  const Texts shapes = Texts::generate(texts.size(), [&](std::size_t i) {
    const char* start = std::exchange(next, std::ranges::copy(texts[i], next).out);
    return std::string_view(start, texts[i].size());
  });
  for (char& c : bytes) c = is_digit(c) ? '0' : c;
  return to_levels(shapes);
}

}  // namespace

Pattern::Pattern(const std::string& text, std::size_t group)
    : regex_(std::make_shared<const RE2>(text, RE2::Quiet)),
      group_(group),
      ignores_digits_(std::ranges::none_of(text, is_digit)) {
  if (!regex_->ok()) fail("the pattern {} is not valid: {}", in_quotes(text), printable(regex_->error()));
  if (group > kMostGroups) fail("the group must be at most {}", kMostGroups);
  if (std::cmp_greater(group, regex_->NumberOfCapturingGroups()))
    fail("the pattern {} has no group {}", in_quotes(text), group);
}

const std::string& Pattern::text() const { return regex_->pattern(); }

std::optional<std::string_view> Pattern::find(std::string_view cell) const {
  std::array<std::string_view, kMostGroups + 1> groups;
  if (!regex_->Match(cell, 0, cell.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(group_) + 1))
    return std::nullopt;
  return groups[group_].empty() ? cell.substr(0, 0) : groups[group_];
}

std::string Pattern::quoted(std::string_view text) { return RE2::QuoteMeta(text); }

Texts PatternFinder::find(const Pattern& pattern) {
  const auto find_in = [&](const Texts& texts) {
    return Texts::generate(texts.size(), [&](std::size_t i) {
      return pattern.find(texts[i].data() == nullptr ? "" : texts[i]).value_or(std::string_view());
    });
  };
  if (!pattern.ignores_digits() || texts_.size() < kFewTexts) return find_in(texts_).holding(texts_.owner());
  if (!shapes_) shapes_ = shapes_of(texts_);
  const Texts found = find_in(shapes_->names);
  return Texts::generate(texts_.size(),
                         [&](std::size_t i) {
                           const auto shape = static_cast<std::size_t>(shapes_->codes[i]);
                           if (found[shape].empty()) return found[shape].data() == nullptr ? std::string_view() : "";
                           return texts_[i].substr(
                               static_cast<std::size_t>(found[shape].data() - shapes_->names[shape].data()),
                               found[shape].size());
                         })
      .holding(texts_.owner());
}

}  // namespace tamis
