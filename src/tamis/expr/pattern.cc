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

std::optional<std::string_view> Pattern::find(std::string_view cell) const {
  std::array<std::string_view, kMostGroups + 1> groups;
  if (!regex_->Match(cell, 0, cell.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(group_) + 1))
    return std::nullopt;
  return groups[group_].empty() ? cell.substr(0, 0) : groups[group_];
}

std::string Pattern::quoted(std::string_view text) { return RE2::QuoteMeta(text); }

std::optional<std::string_view> PatternFinder::operator()(std::string_view cell) {
  if (!remembers_) return pattern_->find(cell);
  shape_.resize(cell.size());
  std::ranges::transform(cell, shape_.begin(), [](char c) { return is_digit(c) ? '0' : c; });
  std::int32_t code = index_.find(shape_);
  ++searches_;
  if (code == kLevelGap) {
    code = index_.add(shapes_.emplace_back(shape_));
    found_.push_back(pattern_->find(shapes_.back()));
    remembers_ = shapes_.size() < 500 + searches_ / 2;
  }
  const auto shape = static_cast<std::size_t>(code);
  const std::optional<std::string_view>& found = found_[shape];
  if (!found) return std::nullopt;
  return cell.substr(static_cast<std::size_t>(found->data() - index_.names()[shape].data()), found->size());
}

}  // namespace tamis
