#include "tamis/infer/date_format.h"

#include <algorithm>
#include <chrono>
#include <clocale>
#include <ctime>
#include <string>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"

namespace tamis {
namespace {

constexpr std::string_view kYears = "YyFDc";
constexpr std::string_view kDays = "mbBhdejaA";
constexpr std::string_view kTimes = "HIMSTRrpfckl";

// The letters that follow its percent signs.
std::string directives_of(std::string_view format) {
  std::string letters;
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2))
    letters += at + 1 < format.size() ? format[at + 1] : ' ';
  return letters;
}

bool has_any(std::string_view letters, std::string_view wanted) {
  return letters.find_first_of(wanted) != std::string_view::npos;
}

const char* parse(const char* text, std::string_view format, std::tm& parts) {
  static const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
  return strptime_l(text, std::string(format).c_str(), &parts, english);
}

}  // namespace

void check_date_format(std::string_view format) {
  const std::string letters = directives_of(format);
  if (const std::size_t odd = letters.find_first_not_of("YyFDcmbBhdejaAHIMSTRrpfklz%"); odd != std::string::npos)
    misuse("{} does not know %{} in {}", hint("date_format"), printable(letters.substr(odd, 1)), in_quotes(format));
  if (!has_any(letters, kYears) && (has_any(letters, kDays) || !has_any(letters, kTimes)))
    misuse("{} needs a year, or else only a time, as %y%m%d and %H%M have. {} has not", hint("date_format"),
           in_quotes(format));
}

std::optional<DateText> scan_by_format(std::string_view text, const DateRules& rules) {
  constexpr std::int64_t kBillion = 1'000'000'000;
  const std::string letters = directives_of(rules.format);
  std::string cell(text);
  // A column of numbers has lost its leading zeros.
  if (std::ranges::all_of(cell, is_digit) && 2 * letters.size() == rules.format.size()) {
    const std::size_t width = 2 * letters.size() + (has_any(letters, "Y") ? 2 : 0) + (has_any(letters, "j") ? 1 : 0);
    if (!letters.starts_with('Y') && cell.size() < width) cell.insert(0, width - cell.size(), '0');
  }
  std::tm parts{.tm_mday = 1, .tm_year = 70};
  const std::size_t fraction_at = rules.format.find("%f");
  const char* rest = parse(cell.c_str(), rules.format.substr(0, fraction_at), parts);
  DateText date;
  if (rest != nullptr && fraction_at != std::string_view::npos) {
    for (std::int64_t worth = kBillion / 10; is_digit(*rest); worth /= 10) date.nanoseconds += worth * (*rest++ - '0');
    // strptime applies %p only to an hour that the same call has read.
    std::tm later{};
    const std::string_view tail = rules.format.substr(fraction_at + 2);
    cell = std::to_string(parts.tm_hour % 12 + (parts.tm_hour % 12 == 0 ? 12 : 0)) + '|' + rest;
    rest = parse(cell.c_str(), "%I|" + std::string(tail), later);
    if (has_any(directives_of(tail), "p")) parts.tm_hour = later.tm_hour;
    parts.tm_gmtoff = later.tm_gmtoff;
  }
  if (rest == nullptr || *rest != '\0' || parts.tm_sec > 59) return std::nullopt;
  const bool is_short = has_any(letters, "yD");
  const int year = is_short ? full_year(parts.tm_year % 100, rules.first_year) : parts.tm_year + 1900;
  const auto day = std::chrono::year(year) / (parts.tm_mon + 1) / parts.tm_mday;
  if (!day.ok() || year < 1) return std::nullopt;
  date.days.fill(static_cast<std::int32_t>(std::chrono::sys_days(day).time_since_epoch().count()));
  if (is_short) date.short_years.fill(static_cast<std::uint8_t>(year % 100));
  date.nanoseconds += kBillion * (parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec - parts.tm_gmtoff);
  date.clock = !has_any(letters, kYears)  ? Clock::time_of_day
               : has_any(letters, "z")    ? Clock::utc
               : has_any(letters, kTimes) ? Clock::local
                                          : Clock::date;
  if (date.clock == Clock::utc) date.offset = static_cast<std::int32_t>(parts.tm_gmtoff);
  if (date.clock == Clock::time_of_day) date.nanoseconds += kBillion * parts.tm_gmtoff;
  return date;
}

}  // namespace tamis
