#include "tamis/io/workbook/sheet_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tamis/infer/dates.h"
#include "tamis/infer/numbers.h"
#include "tamis/table/column.h"

namespace tamis {
namespace {

CellStyle built_in_style(int id) {
  const auto in = [&](int first, int last) { return id >= first && id <= last; };
  // Those from 27 to 36 and from 50 to 58 are East Asian.
  const bool time = in(18, 22) || in(32, 35) || id == 45 || id == 47 || in(55, 56);
  return {.date = in(14, 17) || id == 22 || (!time && (in(27, 36) || in(50, 58))), .time = time, .duration = id == 46};
}

constexpr std::int64_t kPerDay = 86'400'000;  // Milliseconds.

std::string spell(std::int64_t ticks, Clock clock) {
  std::string text;
  append_cell(Times{Integers({&ticks, 1}, nullptr), 1000, clock}, 0, text);
  return text;
}

}  // namespace

CellStyle style_of(int format_id, std::string_view code) {
  if (code.empty()) return built_in_style(format_id);
  if (code.size() > 1 && code.size() < 20 && code.find_first_not_of('0') == std::string_view::npos)
    return {.padded_digits = code.size()};
  std::string letters;
  for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      const std::size_t end = std::min(code.size(), code.find(code[i] == '"' ? '"' : ']', i + 1));
      const std::string_view inside = code.substr(i + 1, end - i - 1);
      if (code[i] == '[' && !inside.empty() && inside.find_first_not_of("hHmMsS") == std::string_view::npos)
        return {.duration = true};
      i = end;
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      letters += to_lower(code[i]);
    }
  }
  const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
  if (has("#?")) return {};
  return {.date = has("yd") || (has("m") && !has("hs")), .time = has("hs")};
}

std::string number_cell(double serial, CellStyle style, bool counts_from_1904) {
  constexpr double kEndOf9999 = 2'958'466;
  const bool is_date = (style.date || style.time) && serial >= 0;
  if (!(is_date || style.duration) || !(std::abs(serial) < kEndOf9999)) {
    const bool is_whole = std::floor(serial) == serial && std::abs(serial) <= 0x1p53;
    return is_whole ? fmt::format("{:0{}}", static_cast<std::int64_t>(serial), style.padded_digits)
                    : fmt::to_string(serial);
  }
  std::int64_t ticks = std::llround(std::abs(serial) * kPerDay);
  if (style.duration) {
    // As pandas writes them: only the days have a sign.
    const std::int64_t days = serial < 0 ? -((ticks + kPerDay - 1) / kPerDay) : ticks / kPerDay;
    return fmt::format("{} days {}", days, spell((serial < 0 ? -ticks : ticks) - days * kPerDay, Clock::time_of_day));
  }
  Clock clock = style.time || ticks % kPerDay != 0 ? Clock::local : Clock::date;
  if (!style.date && ticks < kPerDay) {
    clock = Clock::time_of_day;
  } else if (counts_from_1904) {
    ticks -= 24'107 * kPerDay;
  } else {
    ticks -= (serial < 60 ? 25'568 : 25'569) * kPerDay;  // Excel counts a 29 February 1900.
  }
  return spell(ticks, clock);
}

std::string number_cell(std::string_view stored, CellStyle style, bool counts_from_1904) {
  const bool is_styled = style.date || style.time || style.duration || style.padded_digits > stored.size();
  // Whole numbers may have more digits than a double holds.
  if (!is_styled && std::ranges::all_of(stored, is_digit)) return std::string(stored);
  double value = 0;
  const auto [last, error] = std::from_chars(stored.data(), stored.data() + stored.size(), value);
  return last == stored.data() + stored.size() && error == std::errc() ? number_cell(value, style, counts_from_1904)
                                                                       : std::string(stored);
}

std::string iso_date_cell(std::string_view stored) {
  const std::optional<DateText> date = scan_date(stored);
  const std::optional<std::int64_t> fine = date ? date->ticks(DateOrder::unknown, 10'000) : std::nullopt;
  if (!fine) return std::string(stored);
  const std::int64_t ticks = (*fine + (*fine < 0 ? -4 : 5)) / 10;
  return spell(date->clock == Clock::time_of_day ? ticks % kPerDay : ticks, date->clock);
}

std::string string_cell(std::string_view stored) {
  std::string text;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    unsigned code = 0;
    const std::string_view escape = stored.substr(i, 7);
    if (escape.size() == 7 && escape.starts_with("_x00") && escape[6] == '_' &&
        std::from_chars(&escape[4], &escape[6], code, 16).ptr == &escape[6] && code > 0 && code < 0x80) {
      text += static_cast<char>(code);
      i += 6;
    } else {
      text += stored[i];
    }
  }
  return text;
}

}  // namespace tamis
