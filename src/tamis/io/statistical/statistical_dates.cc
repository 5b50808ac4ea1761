#include "tamis/io/statistical/statistical_dates.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "tamis/infer/numbers.h"

namespace tamis {
namespace {

constexpr double kDay = 86'400;
constexpr double k1960 = -3653 * kDay;
constexpr double kGregorianStart = -141'428 * kDay;  // 14 October 1582.

// A value is so many `seconds` after `epoch`, or else so many `months` after the start of 1960.
struct Counting {
  Clock clock;
  double epoch = k1960;
  double seconds = kDay;
  int months = 0;
};

std::optional<Counting> counting_of(std::string_view display, Format format) {
  std::string name(display);
  std::ranges::transform(name, name.begin(), to_lower);
  std::erase(name, '-');
  const auto is = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
  };
  if (format == Format::stata) {
    if (is({"%tc"})) return Counting{.clock = Clock::local, .seconds = 0.001};
    if (is({"%tm", "%tq", "%th"}))
      return Counting{.clock = Clock::date, .months = is({"%tm"}) ? 1 : is({"%tq"}) ? 3 : 6};
    if (is({"%td", "%d"})) return Counting{Clock::date};
  } else if (format == Format::spss) {
    if (is({"datetime", "ymdhms"})) return Counting{Clock::local, kGregorianStart, 1};
    if (is({"date", "adate", "edate", "jdate", "sdate", "qyr", "moyr", "wkyr"}))
      return Counting{Clock::date, kGregorianStart, 1};
  } else {
    if (is({"datetime", "dateampm", "dtdate", "mdyampm", "nldatm", "e8601dt", "b8601dt", "is8601dt", "e8601dn"}))
      return Counting{.clock = Clock::local, .seconds = 1};
    if (is({"date", "ddmmyy", "mmddyy", "yymm", "mmyy", "monyy", "yymon", "yyq", "julian", "weekdat", "worddat",
            "nldate", "e8601da", "b8601da", "is8601da"}))
      return Counting{Clock::date};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Times> statistical_dates(const Reals& values, std::string_view display, Format format) {
  namespace chrono = std::chrono;
  const std::optional<Counting> counting = counting_of(display, format);
  if (!counting) return std::nullopt;
  const auto seconds_of = [&](double value) { return counting->epoch + value * counting->seconds; };
  const auto is_beyond = [&](double value) {
    return counting->months > 0 ? std::abs(value) > 12'000
                                : seconds_of(value) < -6.2e10 || seconds_of(value) > 2.535e11;
  };
  if (std::ranges::any_of(values, is_beyond)) return std::nullopt;
  Times times{.clock = counting->clock};
  times.ticks = Integers::generate(values.size(), [&](std::size_t row) -> std::int64_t {
    if (std::isnan(values[row])) return kIntegerGap;
    if (counting->months == 0) return std::llround(seconds_of(values[row]) * 1000) * 1000;
    const auto month = chrono::year(1960) / 1 + chrono::months(static_cast<int>(values[row]) * counting->months);
    return chrono::microseconds(chrono::sys_days(month / 1).time_since_epoch()).count();
  });
  const auto has_time = [](std::int64_t ticks) { return ticks != kIntegerGap && ticks % 86'400'000'000 != 0; };
  if (std::ranges::any_of(times.ticks, has_time)) times.clock = Clock::local;
  return times;
}

}  // namespace tamis
