#include "tamis/infer/dates.h"

#include <algorithm>
#include <chrono>
#include <string>

#include "tamis/infer/date_format.h"
#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::int64_t kBillion = 1'000'000'000;

struct Digits {
  int value = 0;
  std::size_t count = 0;
};

class Cursor {
 public:
  Cursor(std::string_view text, int first_year) : text_(text), first_year_(first_year) {}

  int first_year() const { return first_year_; }
  bool done() const { return text_.empty(); }
  char peek() const { return done() ? '\0' : text_[0]; }

  // `word` is in lower case, and matches any.
  bool eat(std::string_view word) {
    if (!std::ranges::equal(text_.substr(0, word.size()), word, {}, to_lower)) return false;
    text_.remove_prefix(word.size());
    return true;
  }

  // Any one of some characters, or zero.
  char eat_one_of(std::string_view characters) {
    const char c = peek();
    if (done() || characters.find(c) == std::string_view::npos) return '\0';
    text_.remove_prefix(1);
    return c;
  }

  void skip(std::string_view characters) {
    while (eat_one_of(characters) != '\0') continue;
  }

  Digits digits(std::size_t most) {
    Digits read;
    for (; read.count < most && is_digit(peek()); ++read.count, text_.remove_prefix(1)) {
      read.value = read.value * 10 + (peek() - '0');
    }
    return read;
  }

  // The number, from 1, of a name or its first three letters; 0 if none is here.
  template <std::size_t Count>
  int name(const std::array<std::string_view, Count>& names) {
    if (text_.size() < 3 || is_digit(peek())) return 0;
    const char first = to_lower(text_[0]);
    const char third = to_lower(text_[2]);
    for (std::size_t i = 0; i < Count; ++i) {
      if (names[i][0] != first || names[i][2] != third) continue;
      if (eat(names[i]) || (names[i] == "september" && eat("sept")) || eat(names[i].substr(0, 3))) {
        return static_cast<int>(i + 1);
      }
    }
    return 0;
  }

 private:
  std::string_view text_;
  int first_year_;
};

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

struct Day {
  std::optional<std::int32_t> number;
  std::optional<std::uint8_t> short_year;
};

Day make_day(Digits year, int month, int day, int first_year = kUsualFirstYear) {
  const bool is_short = year.count == 2;
  if ((!is_short && (year.count != 4 || year.value == 0)) || month > 12 || day > 31) return {};
  const auto date = std::chrono::year(is_short ? full_year(year.value, first_year) : year.value) / month / day;
  if (!date.ok()) return {};
  return {static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count()),
          is_short ? std::optional(static_cast<std::uint8_t>(year.value)) : std::nullopt};
}

bool set_day(DateText& date, const Day& day) {
  date.days.fill(day.number);
  date.short_years.fill(day.short_year);
  return day.number.has_value();
}

bool read_year_first(Cursor& in, Digits year, DateText& date) {
  if (in.eat("年")) {
    const Digits month = in.digits(2);
    if (!in.eat("月")) return false;
    const Digits day = in.digits(2);
    if (day.count > 0 && !in.eat("日")) in.eat("号");
    return set_day(date, make_day(year, month.value, day.count == 0 ? 1 : day.value));
  }
  const char separator = in.eat_one_of("-/.");
  Digits month{in.name(kMonths), 2};
  if (month.value == 0) month = in.digits(2);
  if (in.done() && month.count == 2 && (separator == '-' || separator == '/')) {
    return set_day(date, make_day(year, month.value, 1));
  }
  if (in.eat_one_of("-/.") != separator) return false;
  const Digits day = in.digits(2);
  const bool compact_fits = day.count == 2 && year.value >= 1900 && year.value < 2100;
  return (separator != '\0' || compact_fits) && set_day(date, make_day(year, month.value, day.value));
}

void skip_ordinal(Cursor& in) {
  for (const std::string_view suffix : {"st", "nd", "rd", "th"}) {
    if (in.eat(suffix)) return;
  }
}

bool read_month_first(Cursor& in, int month, DateText& date) {
  in.skip(" .-/");
  const Digits day = in.digits(4);
  if (day.count == 4) return set_day(date, make_day(day, month, 1));
  skip_ordinal(in);
  in.skip(" ,-/");
  return set_day(date, make_day(in.digits(4), month, day.value, in.first_year()));
}

bool read_day(Cursor& in, DateText& date) {
  if (in.name(kWeekdays) != 0) in.skip(" ,.");
  if (const int month = in.name(kMonths)) return read_month_first(in, month, date);
  const Digits first = in.digits(4);
  if (first.count == 4) return read_year_first(in, first, date);
  if (first.count == 0 || first.count == 3) return false;
  skip_ordinal(in);
  const char separator = in.eat_one_of("-/. ");
  in.skip(" ");
  if (const int month = in.name(kMonths)) {
    in.skip(" ,.-/");
    return set_day(date, make_day(in.digits(4), month, first.value, in.first_year()));
  }
  const Digits second = in.digits(2);
  if (separator == '\0' || separator == ' ' || in.eat_one_of("-/.") != separator) return false;
  const Digits third = in.digits(4);
  // 1.2.10 is a version.
  if (separator == '.' && third.count != 4 && first.count + second.count + third.count != 6) return false;
  const Day dmy = make_day(third, second.value, first.value, in.first_year());
  const Day mdy = make_day(third, first.value, second.value, in.first_year());
  const Day ymd = third.count <= 2 ? make_day(first, second.value, third.value, in.first_year()) : Day();
  if (dmy.number && dmy.number == mdy.number && third.count == 4) return set_day(date, dmy);
  date.days = {std::nullopt, dmy.number, mdy.number, ymd.number};
  date.short_years = {std::nullopt, dmy.short_year, mdy.short_year, ymd.short_year};
  return dmy.number || mdy.number || ymd.number;
}

bool read_zone(Cursor& in, DateText& date) {
  if (in.eat("z") || in.eat("utc") || in.eat("gmt")) date.clock = Clock::utc;
  const char sign = in.eat_one_of("+-");
  if (sign == '\0') return true;
  const Digits hours = in.digits(2);
  in.eat(":");
  const Digits minutes = in.digits(2);
  date.clock = Clock::utc;
  date.offset = static_cast<std::int32_t>((sign == '+' ? 1 : -1) * (hours.value * 3600 + minutes.value * 60));
  date.nanoseconds -= kBillion * *date.offset;
  return hours.count > 0 && hours.value <= 14 && minutes.count != 1 && minutes.value < 60;
}

// Only after a date can a time be told without its colons.
enum class Colons : std::uint8_t { needed, or_dots, or_nothing };

bool read_time(Cursor& in, Colons colons, DateText& date) {
  bool morning = in.eat("上午");
  bool afternoon = in.eat("下午");
  in.skip(" ");
  Digits hour = in.digits(2);
  const bool chinese = in.eat("时") || in.eat("点");
  const bool dotted = !chinese && colons != Colons::needed && in.eat(".");
  const bool compact = !chinese && !dotted && !in.eat(":");
  const Digits minute = in.digits(2);
  if (hour.count == 0 || (compact && colons != Colons::or_nothing) || (!chinese && minute.count != 2)) return false;
  const bool has_seconds = compact || in.eat(chinese ? "分" : dotted ? "." : ":");
  if (dotted && !has_seconds) return false;
  const Digits second = has_seconds ? in.digits(2) : Digits{};
  Digits fraction;
  if (second.count > 0 && in.eat_one_of(".,") != '\0') {
    fraction = in.digits(9);
    in.skip("0123456789");
  }
  for (; fraction.count < 9; ++fraction.count) fraction.value *= 10;
  in.eat("秒");
  in.skip(" ");
  morning |= in.eat("am");
  afternoon |= in.eat("pm");
  in.skip(" ");
  if (morning || afternoon) {
    if (hour.value > 12) return false;
    hour.value = hour.value % 12 + (afternoon ? 12 : 0);
  }
  const int seconds = hour.value * 3600 + minute.value * 60 + second.value;
  date.nanoseconds = seconds * kBillion + fraction.value;
  return minute.value < 60 && second.value < 60 && date.nanoseconds <= 86'400 * kBillion;
}

// Sun Feb 17 10:47:36 2019, perhaps with a zone before the year.
bool read_as_c_writes(Cursor in, DateText& date) {
  if (in.name(kWeekdays) != 0) in.skip(" ");
  const int month = in.name(kMonths);
  in.skip(" ");
  const Digits day = in.digits(2);
  date.clock = Clock::local;
  if (month == 0 || !in.eat(" ") || !read_time(in, Colons::needed, date) || !read_zone(in, date)) return false;
  in.skip(" ");
  const Digits year = in.digits(4);
  return year.count == 4 && in.done() && set_day(date, make_day(year, month, day.value));
}

bool may_start_date(Cursor in) {
  return is_digit(in.peek()) || in.peek() == ' ' || in.name(kWeekdays) != 0 || in.name(kMonths) != 0 ||
         in.eat("上午") || in.eat("下午");
}

std::optional<DateText> scan_any_date(std::string_view text, int first_year) {
  const Cursor start(text, first_year);
  if (!may_start_date(start)) return std::nullopt;
  if (DateText date; !is_digit(start.peek()) && read_as_c_writes(start, date)) return date;
  DateText date;
  if (Cursor in = start; read_day(in, date)) {
    if (in.done()) return date;
    const Colons colons = in.eat("t") || is_digit(in.peek()) ? Colons::or_nothing : Colons::or_dots;
    in.skip(" ,:");
    date.clock = Clock::local;
    if (read_time(in, colons, date) && read_zone(in, date) && in.done()) return date;
    return std::nullopt;
  }
  date.clock = Clock::time_of_day;
  set_day(date, {0});
  if (Cursor in = start; read_time(in, Colons::needed, date) && in.done() && date.nanoseconds < 86'400 * kBillion)
    return date;
  return std::nullopt;
}

}  // namespace

std::optional<IsoTime> scan_iso_time(std::string_view text) {
  const bool has_time = text.size() >= 19;
  if ((!has_time && text.size() != 10) || text.size() == 20 || text.size() > 26 || text[4] != '-' || text[7] != '-')
    return std::nullopt;
  bool are_digits = true;
  const auto number = [&](std::size_t first, std::size_t count) {
    int value = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      are_digits &= is_digit(text[i]);
      value = value * 10 + (text[i] & 15);
    }
    return value;
  };
  const Day day = make_day({number(0, 4), 4}, number(5, 2), number(8, 2));
  if (!day.number) return std::nullopt;
  IsoTime time{*day.number * std::int64_t{86'400'000'000}, has_time ? Clock::local : Clock::date};
  if (has_time) {
    const int hour = number(11, 2);
    const int minute = number(14, 2);
    const int second = number(17, 2);
    if ((text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' || hour > 23 || minute > 59 ||
        second > 59)
      return std::nullopt;
    time.microseconds += (hour * 3600 + minute * 60 + second) * std::int64_t{1'000'000};
  }
  if (text.size() > 20) {
    constexpr std::array<std::int64_t, 6> kUnits = {100'000, 10'000, 1000, 100, 10, 1};
    time.microseconds += number(20, text.size() - 20) * kUnits[text.size() - 21];
    are_digits &= text[19] == '.';
  }
  return are_digits ? std::optional(time) : std::nullopt;
}

std::optional<std::int64_t> DateText::ticks(DateOrder order, std::int64_t ticks_per_second) const {
  const std::optional<std::int32_t> day = days[static_cast<std::size_t>(order)];
  if (!day ||
      (std::abs(*day) + std::int64_t{2}) * 86'400 > std::numeric_limits<std::int64_t>::max() / ticks_per_second) {
    return std::nullopt;
  }
  return *day * std::int64_t{86'400} * ticks_per_second + nanoseconds / (kBillion / ticks_per_second);
}

std::optional<DateText> scan_date(std::string_view text, const DateRules& rules) {
  if (text.size() > 80) return std::nullopt;
  std::string storage;
  if (!rules.format.empty()) {
    if (auto date = scan_by_format(text, rules)) return date;
    // What Tamis writes reads too, unless the format gives such cells another meaning.
    if (text.size() < 8 || (text[4] != '-' && text[2] != ':') || rules.format.starts_with("%Y-%d")) return std::nullopt;
  }
  // An ideograph stays as it is, so there is no need to narrow the text first.
  if (starts_with_ideograph(text) && !may_start_date(Cursor(text, rules.first_year))) return std::nullopt;
  return text.size() < 4 ? std::nullopt : scan_any_date(narrow(text, storage), rules.first_year);
}

}  // namespace tamis
