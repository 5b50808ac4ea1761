#include "tamis/infer/marked_numbers.h"

#include <algorithm>
#include <array>

#include "tamis/infer/units.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Affix = std::pair<std::string_view, Mark>;

// One that starts another comes after it.
constexpr auto kPrefixes = std::to_array<Affix>({
    {"<=", Mark::below},
    {"<", Mark::below},
    {"≤", Mark::below},
    {"≦", Mark::below},
    {"小于", Mark::below},
    {"低于", Mark::below},
    {"不足", Mark::below},
    {">=", Mark::above},
    {">", Mark::above},
    {"≥", Mark::above},
    {"≧", Mark::above},
    {"大于", Mark::above},
    {"高于", Mark::above},
    {"超过", Mark::above},
    {"~", Mark::note},
    {"≈", Mark::note},
    {"约", Mark::note},
});
constexpr auto kSuffixes = std::to_array<Affix>({
    {"+", Mark::above},
    {"及以上", Mark::above},
    {"以上", Mark::above},
    {" or more", Mark::above},
    {" and over", Mark::above},
    {"及以下", Mark::below},
    {"以下", Mark::below},
    {"以内", Mark::below},
    {" or less", Mark::below},
    {"***", Mark::note},
    {"**", Mark::note},
    {"*", Mark::note},
    {"#", Mark::note},
    {"†", Mark::note},
    {"‡", Mark::note},
    {"左右", Mark::note},
});

// What stands in brackets in 120(万) and 5 (kg), and not in 3.90(CN).
bool is_unit(std::string_view text) {
  return !text.empty() && (unit_factor(text) != 1 || (text.size() <= 2 && text[0] >= 'a' && text[0] <= 'z'));
}

const Affix* prefix_of(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kPrefixes, [&](const Affix& prefix) { return text[0] == prefix.first[0] && text.starts_with(prefix.first); });
  return found == kPrefixes.end() ? nullptr : found;
}

// Takes the mark, or a unit's brackets, off `text`, which may then lie in `storage`.
Mark strip_mark(std::string_view& text, std::string& storage) {
  if (const Affix* prefix = prefix_of(text)) {
    text.remove_prefix(prefix->first.size());
    return prefix->second;
  }
  for (const auto& [suffix, mark] : kSuffixes) {
    if (text.back() != suffix.back() || !text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    return mark;
  }
  if (const std::size_t opening =
          text.back() == ')' || text.back() == ']' ? text.find_first_of("([", 1) : std::string_view::npos;
      opening != std::string_view::npos && text.back() == (text[opening] == '(' ? ')' : ']')) {
    const std::string_view inner = text.substr(opening + 1, text.size() - opening - 2);
    text = trim(text.substr(0, opening));
    if (!is_unit(inner)) return Mark::note;
    text = storage = std::string(text).append(" ").append(inner);
    return Mark::none;
  }
  // 10+ years.
  const std::size_t plus = text.find('+', 1);
  if (plus == std::string_view::npos || !is_digit(text[plus - 1]) || std::ranges::any_of(text.substr(plus), is_digit))
    return Mark::none;
  text = storage = std::string(text).erase(plus, 1);
  return Mark::above;
}

std::optional<Number> middle(const std::optional<Number>& low, const std::optional<Number>& high) {
  return low && high && low->real <= high->real ? std::optional(Number{low->real / 2 + high->real / 2}) : std::nullopt;
}

// In 15-25K and $10-20 one unit serves both ends. In 8千-1.2万 each has its own.
std::optional<NumberText> middle_of(std::string_view first, std::string_view second, int shift) {
  std::optional<NumberText> low = scan_number(first, shift);
  std::optional<NumberText> high = low ? scan_number(second, shift) : std::nullopt;
  if (!high) return std::nullopt;
  const Multiple low_unit = split_unit(low->unit);
  const Multiple high_unit = split_unit(high->unit);
  if (low_unit.exponent > 0 && high_unit.exponent > 0) {
    if (!low_unit.base.empty() && low_unit.base != high_unit.base) return std::nullopt;
    low = scan_number(first, shift + low_unit.exponent - high_unit.exponent);
  } else if (low->unit.empty() && high_unit.exponent > 0 && low->point && high->point &&
             low->point->real > high->point->real) {
    low = scan_number(first, shift - high_unit.exponent);  // 8000-1.2万.
  } else if (low->unit.empty() && high->unit == "%") {
    low = scan_number(first, shift - 2);
  } else if (high->unit.empty() ||
             (is_currency(low->unit) && !high->unit.starts_with(low->unit) && high_unit.base.empty())) {
    high->unit = low->unit + high->unit;
  } else if (!high->unit.starts_with(low->unit)) {
    return std::nullopt;
  }
  NumberText range{middle(low->point, high->point), middle(low->comma, high->comma), high->unit};
  return range.point || range.comma ? std::optional(std::move(range)) : std::nullopt;
}

std::optional<NumberText> scan_range(std::string_view text, int shift) {
  for (const std::string_view dash : {"-", "~", "—", "至", "到", " to "}) {
    const std::size_t at = text.find(dash, 1);
    if (at == std::string_view::npos) continue;
    if (auto range = middle_of(trim(text.substr(0, at)), trim(text.substr(at + dash.size())), shift)) return range;
  }
  return std::nullopt;
}

}  // namespace

std::optional<MarkedNumber> scan_marked_number(std::string_view text, bool takes_ranges, int shift) {
  constexpr std::size_t kLongest = 400;
  constexpr std::string_view kFullWidth = "\xef\xbc";
  if (starts_as_word(text) || (starts_with_ideograph(text) && prefix_of(text) == nullptr)) return std::nullopt;
  std::optional<NumberText> plain = scan_number(text, shift);
  // Some marks would pass for a unit.
  const bool may_be_marked = plain ? plain->unit.size() > 2 || plain->unit.find_first_of("+*#") != std::string::npos
                                   : text.size() <= kLongest && (std::ranges::any_of(text, is_digit) ||
                                                                 text.find(kFullWidth) != std::string_view::npos);
  if (may_be_marked) {
    std::string narrowed;
    std::string stripped;
    const std::string_view whole = narrow(text, narrowed);
    std::string_view rest = whole;
    const Mark mark = strip_mark(rest, stripped);
    if (auto number = rest == whole ? std::nullopt : scan_number(trim(rest), shift))
      return MarkedNumber{std::move(*number), mark};
    if (!plain && takes_ranges) plain = scan_range(whole, shift);
  }
  return plain ? std::optional(MarkedNumber{std::move(*plain)}) : std::nullopt;
}

bool may_be_flag(const NumberText& number) {
  // Credit and debit change a number's meaning.
  constexpr auto kOthers = std::to_array<std::string_view>({"", "sec", "cr", "dr", "db"});
  const std::string& unit = number.unit;
  return number.is_spaced && unit.size() <= 3 && std::ranges::count(kOthers, unit) == 0 &&
         (unit.find_first_not_of("bcdeprsu") == std::string::npos || unit == "J" || unit == "U");
}

}  // namespace tamis
