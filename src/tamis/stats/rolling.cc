#include "tamis/stats/rolling.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/calendar.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Each of these describes some values, and is the sum of two such. A gap adds nothing.
struct Total {
  double sum = 0;
  double count = 0;
  static Total of(double value) { return {std::isnan(value) ? 0 : value, std::isnan(value) ? 0.0 : 1.0}; }
  Total operator+(Total other) const { return {sum + other.sum, count + other.count}; }
};

template <int Sign>
struct Greatest {
  double value = -kInfinity;
  static Greatest of(double own) { return {std::isnan(own) ? -kInfinity : Sign * own}; }
  Greatest operator+(Greatest other) const { return {std::max(value, other.value)}; }
};

// Its ends keep the mean of equal values exact.
struct Mean {
  Total total;
  Greatest<-1> least;
  Greatest<1> greatest;
  static Mean of(double value) { return {Total::of(value), Greatest<-1>::of(value), Greatest<1>::of(value)}; }
  Mean operator+(Mean other) const { return {total + other.total, least + other.least, greatest + other.greatest}; }
};

struct Spread {
  double count = 0;
  double mean = 0;
  double squares = 0;
  static Spread of(double value) { return {std::isnan(value) ? 0.0 : 1.0, std::isnan(value) ? 0 : value, 0}; }
  Spread operator+(Spread other) const {
    const double share = other.count / std::max(1.0, count + other.count);
    const double step = other.mean - mean;
    return {count + other.count, mean + step * share, squares + other.squares + step * share * count * step};
  }
};

// A range is some suffix of an older part, and all of a newer one. Nothing is ever subtracted, so a huge value leaves
// no trace once it is out of the range.
template <class State, class Result>
void slide(std::span<const double> values, std::span<const PlaceRange> ranges, double* out, const Result& result_of) {
  std::vector<State> suffixes(1);  // By their length.
  State newer;
  std::size_t middle = 0;
  std::size_t end = 0;
  for (const auto [first, last] : ranges) {
    if (first >= middle) {
      if (suffixes.size() <= last - first) suffixes.resize(2 * std::size_t{last - first} + 1);
      State suffix;
      for (std::size_t length = 1; length <= last - first; ++length)
        suffixes[length] = suffix = State::of(values[last - length]) + suffix;
      middle = end = last;
      newer = {};
    }
    for (; end < last; ++end) newer = newer + State::of(values[end]);
    const double result = result_of(suffixes[middle - first] + newer);
    *out++ = std::abs(result) < kInfinity ? result : kGap;
  }
}

// Moves a place on while its key is below `bound`. It leaps, since the rows of a batch may lie far apart.
std::size_t first_from(const std::int64_t* keys, std::size_t place, std::size_t end, std::int64_t bound) {
  for (int step = 0; step < 4; ++step, ++place) {
    if (place >= end || keys[place] >= bound) return place;
  }
  return static_cast<std::size_t>(std::lower_bound(keys + place, keys + end, bound) - keys);
}

// Where the clocks change, one of a series of days is an hour longer or shorter than the rest.
void even_out_days(std::span<std::int64_t> ticks, std::int64_t hour) {
  std::int64_t shift = 0;
  std::int64_t last = ticks[0];
  for (std::int64_t& own : ticks) {
    std::int64_t distance = 0;
    const bool is_far = __builtin_sub_overflow(own, last, &distance);
    last = own;
    const std::int64_t rest = distance % (24 * hour);
    if (!is_far && distance >= 23 * hour) shift += rest == hour ? -hour : rest == 23 * hour ? hour : 0;
    own = __builtin_add_overflow(own, shift, &distance) ? own : distance;
  }
}

std::int64_t before(std::int64_t key, std::int64_t amount) {
  std::int64_t difference = 0;
  return __builtin_sub_overflow(key, amount, &difference) ? std::numeric_limits<std::int64_t>::min() : difference;
}

}  // namespace

Offset Offset::parse(const std::string& text) {
  double amount = 0;
  const std::string_view unit = trim(std::from_chars(text.data(), text.data() + text.size(), amount).ptr);
  const bool is_whole = amount >= 1 && amount <= 1e9 && amount == std::floor(amount);
  if (is_whole && unit.empty()) return {Unit::periods, amount};
  if (is_whole && (unit == "mo" || unit == "month" || unit == "months")) return {Unit::months, amount};
  if (const auto seconds = seconds_in(text); seconds && *seconds > 0 && *seconds < 1e12)
    return {Unit::seconds, *seconds};
  fail(R"({} is neither a number of rows nor a duration such as "15min", "3h", "7d", "2w" or "12mo")", in_quotes(text));
}

std::string Offset::text() const {
  if (unit != Unit::seconds) return fmt::format("{}{}", amount, unit == Unit::months ? "mo" : "");
  for (const auto& [sign, seconds] : {std::pair("d", 86'400), std::pair("h", 3600), std::pair("min", 60)}) {
    if (std::fmod(amount, seconds) == 0) return fmt::format("{}{}", amount / seconds, sign);
  }
  return fmt::format("{}s", amount);
}

Periods::Periods(std::size_t rows, const Column* time, const Levels* groups, const Job& job)
    : timeline_(rows, time, groups, 0, &job), place_of_row_(rows), periods_(places()), times_{Integers(places())} {
  if (const auto* times = std::get_if<Times>(time)) times_ = {times_.ticks, times->ticks_per_second, times->clock};
  job.sized_for(rows).for_each(2, [&](std::size_t task) {
    if (task == 0) {
      if (places() < rows) std::fill_n(place_of_row_.writable(), rows, places());
      for (std::uint32_t place = 0; place < places(); ++place)
        place_of_row_.writable()[timeline_.row_at(place)] = place;
      return;
    }
    std::int64_t* const ticks = times_.ticks.writable();
    for (std::size_t place = 0; place < places(); ++place) ticks[place] = timeline_.time_at(place);
    std::int64_t period = 0;
    for (std::size_t place = 0; place < places(); ++place)
      periods_.writable()[place] = period += place > 0 && timeline_.is_earlier(ticks[place - 1], ticks[place]) ? 1 : 0;
    if (times_.clock != Clock::utc) return;
    for (const Timeline::Group& group : timeline_.groups())
      even_out_days({ticks + group.start, ticks + group.end}, 3600 * times_.ticks_per_second);
  });
}

Reals Periods::in_order(const Reals& values) const {
  return Reals::generate(places(), [&](std::size_t place) { return values[timeline_.row_at(place)]; });
}

std::pair<const std::int64_t*, std::int64_t> Periods::scale_for(Offset offset) const {
  if (offset.unit == Offset::Unit::periods) return {periods_.data(), std::llround(offset.amount)};
  if (offset.unit == Offset::Unit::seconds)
    return {times_.ticks.data(),
            std::llround(std::clamp(offset.amount * static_cast<double>(times_.ticks_per_second), 1.0, 9e18))};
  std::call_once(has_months_, [&] { find_months(); });
  return {months_.data(), std::llround(offset.amount)};
}

std::pair<const std::int64_t*, std::int64_t> Periods::scale_for_horizon(Offset horizon) const {
  const auto [keys, amount] = scale_for(horizon);
  return horizon.unit == Offset::Unit::months ? std::pair(months_and_days_.data(), amount * kMonthKeys)
                                              : std::pair(keys, amount);
}

void Periods::find_months() const {
  const Reals years = date_part(times_, DatePart::year);
  const Reals months = date_part(times_, DatePart::month);
  const Reals days = date_part(times_, DatePart::day);
  const Reals hours = date_part(times_, DatePart::hour);
  months_ = Integers::generate(places(), [&](std::size_t i) { return std::llround(12 * years[i] + months[i]); });
  months_and_days_ = Integers(places());
  for (const Timeline::Group& group : timeline_.groups()) {
    for (std::size_t i = group.start, first = i; i < group.end; ++i) {
      if (months_[i] != months_[first]) first = i;
      const double seconds = periods_[i] == periods_[first] ? 0 : 3600 * (24 * (days[i] - 1) + hours[i]);
      months_and_days_.writable()[i] = months_[i] * kMonthKeys + std::llround(seconds);
    }
  }
}

Buffer<PlaceRange> Periods::ranges(std::span<const std::uint32_t> queries, Offset horizon, Offset offset,
                                   bool is_lag) const {
  const auto [horizon_keys, ahead] = scale_for_horizon(horizon);
  const std::int64_t lead = scale_for(horizon).second;
  const auto [keys, amount] = scale_for(offset);
  const bool counts_periods = offset.unit == Offset::Unit::periods;
  Buffer<PlaceRange> found(queries.empty() ? places() : queries.size());
  auto group = timeline_.groups().begin();
  std::size_t limit = 0;  // The first place that is too late.
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t place = queries.empty() ? i : queries[i];
    while (place >= group->end) limit = first = last = (++group)->start;
    limit = first_from(horizon_keys, limit, place, before(horizon_keys[place], ahead - 1));
    if (is_lag) {
      first = first_from(keys, first, limit, before(keys[place], amount));
      last = first_from(keys, std::max(first, last), limit, before(keys[place], amount - 1));
    } else {
      const std::int64_t start = horizon.unit == offset.unit       ? before(before(keys[place], lead - 1), amount)
                                 : counts_periods && limit > first ? keys[limit - 1] + 1 - amount
                                                                   : before(keys[limit], amount);
      first = first_from(keys, first, last = limit, start);
    }
    found.writable()[i] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)};
  }
  return found;
}

void roll(std::span<const double> values, std::span<const PlaceRange> ranges, Statistic statistic, double* out) {
  if (statistic == Statistic::mean &&
      std::ranges::all_of(ranges, [](PlaceRange range) { return range.last - range.first <= 1; })) {
    for (const auto [first, last] : ranges) *out++ = first < last ? values[first] : kGap;
    return;
  }
  switch (statistic) {
    case Statistic::mean:
      slide<Mean>(values, ranges, out, [](Mean own) {
        return own.total.count > 0 && std::isfinite(own.total.sum)
                   ? std::clamp(own.total.sum / own.total.count, -own.least.value, own.greatest.value)
                   : kGap;
      });
      break;
    case Statistic::sd:
      slide<Spread>(values, ranges, out,
                    [](Spread own) { return own.count > 1 ? std::sqrt(own.squares / (own.count - 1)) : kGap; });
      break;
    case Statistic::min:
      slide<Greatest<-1>>(values, ranges, out, [](Greatest<-1> own) { return -own.value; });
      break;
    case Statistic::max:
      slide<Greatest<1>>(values, ranges, out, [](Greatest<1> own) { return own.value; });
      break;
    case Statistic::sum:
      slide<Total>(values, ranges, out, [](Total own) { return own.count > 0 ? own.sum : kGap; });
      break;
    case Statistic::count:
      slide<Total>(values, ranges, out, [](Total own) { return own.count; });
      break;
  }
}

}  // namespace tamis
