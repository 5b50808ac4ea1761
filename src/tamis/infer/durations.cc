#include "tamis/infer/durations.h"

#include <algorithm>

#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// From `fewest` to `most` digits.
std::optional<std::int64_t> eat_digits(std::string_view& text, std::size_t fewest, std::size_t most) {
  const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  if (count < fewest || count > most) return std::nullopt;
  std::int64_t value = 0;
  for (const char digit : text.substr(0, count)) value = 10 * value + (digit - '0');
  text.remove_prefix(count);
  return value;
}

// As pandas and Python write them. Only the days have a sign: -1 days +23:00:00 is an hour back.
std::optional<std::int64_t> eat_days(std::string_view& text) {
  std::string_view rest = text;
  const bool is_negative = eat(rest, "-");
  const std::optional<std::int64_t> days = eat_digits(rest, 1, 7);
  if (!days || !eat(rest, " day")) return std::nullopt;
  for (const std::string_view filler : {"s", ",", " ", "+"}) eat(rest, filler);
  text = rest;
  return is_negative ? -*days : *days;
}

}  // namespace

std::optional<DurationText> scan_duration(std::string_view text, DurationForm form) {
  if (text.empty() || text.size() > 48 || is_letter(text[0]) || starts_with_ideograph(text)) return std::nullopt;
  std::string storage;
  text = narrow(text, storage);
  const std::optional<std::int64_t> days = eat_days(text);
  const std::int64_t sign = !days && eat(text, "-") ? -1 : 1;
  std::optional<std::int64_t> whole = eat_digits(text, 1, 6);
  std::size_t parts = 1;
  for (; whole && parts < 3 && eat(text, ":"); ++parts) {
    const std::optional<std::int64_t> part = eat_digits(text, 2, 2);
    whole = part && *part < 60 ? std::optional(*whole * 60 + *part) : std::nullopt;
  }
  if (!whole || parts < (days ? 3 : 2)) return std::nullopt;
  std::int64_t scale = 1;
  std::optional<std::int64_t> fraction = 0;
  if (eat(text, ".") || eat(text, ",")) {
    for (std::size_t i = 0; i < std::min<std::size_t>(text.size(), 9); ++i) scale *= 10;
    fraction = eat_digits(text, 1, 9);
  }
  if (!fraction || !text.empty()) return std::nullopt;
  const bool is_short = parts == 2 && scale == 1;
  const std::int64_t seconds =
      days.value_or(0) * 86'400 + *whole * (is_short && form == DurationForm::hours_minutes ? 60 : 1);
  if (*fraction == 0) return DurationText{{static_cast<double>(sign * seconds), sign * seconds}, is_short};
  const double ticks = static_cast<double>(seconds) * static_cast<double>(scale) + static_cast<double>(*fraction);
  return DurationText{{static_cast<double>(sign) * ticks / static_cast<double>(scale)}};
}

}  // namespace tamis
