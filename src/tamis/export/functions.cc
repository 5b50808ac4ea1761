#include "tamis/export/functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tamis/stats/quantile_levels.h"

namespace tamis {
namespace {

constexpr double kLargestExponent = 709.78;
constexpr double kLeastExponent = -708;

Symbol clamped(Symbol x, double low, double high) { return when(less(x, low), low, when(less(high, x), high, x)); }

// These two keep their digits near 0 (Kahan). The first takes no negative number, and the second a moderate one.
Symbol log1p(Symbol x) {
  const Symbol sum = x + 1;
  return when(equal(sum, 1), x, call(Op::ln, {sum}) * (x / (sum - 1)));
}

Symbol expm1(Symbol x) {
  const Symbol power = call(Op::exp, {x});
  return when(equal(power, 1), x, (power - 1) * (x / call(Op::ln, {power})));
}

// The coefficients, from the constant up, of the polynomial that meets a function at Chebyshev's nodes in [−1, 1].
template <class Function>
std::vector<double> interpolate(std::size_t count, const Function& function) {
  std::vector<long double> sums(count);
  std::vector<long double> before(count + 1);
  std::vector<long double> basis(count + 1);
  basis[0] = 1;
  for (std::size_t degree = 0; degree < count; ++degree) {
    long double weight = 0;
    for (std::size_t node = 0; node < count; ++node) {
      const double angle = std::numbers::pi * (static_cast<double>(node) + 0.5) / static_cast<double>(count);
      weight += function(std::cos(angle)) * std::cos(static_cast<double>(degree) * angle);
    }
    const long double factor = degree == 0 ? 1 : 2;
    for (std::size_t i = 0; i < count; ++i) sums[i] += factor * weight / static_cast<long double>(count) * basis[i];
    for (std::size_t i = 0; i <= count; ++i) before[i] = (i == 0 ? 0 : factor * basis[i - 1]) - before[i];
    std::swap(before, basis);
  }
  return {sums.begin(), sums.end()};
}

Symbol leap_days(Symbol year) {
  const auto divides = [&](double period) { return when(equal(remainder(year, period), 0), 1, 0); };
  return divides(4) - divides(100) + divides(400);
}

// Years that start in March have their leap day last, and repeat every 146,097 days (Hinnant, 2013).
Symbol calendar_part(Symbol day, DatePart part) {
  if (day.builder->abilities.calendar) return day.builder->add({Op::date_part, ExprType::number, {day.term}, part});
  const Symbol era = floor((day + 719'468) / 146'097);
  const Symbol of_era = day + 719'468 - era * 146'097;
  const Symbol years = floor((of_era - floor(of_era / 1460) + floor(of_era / 36'524) - floor(of_era / 146'096)) / 365);
  const Symbol from_march = of_era - (years * 365 + floor(years / 4) - floor(years / 100));
  const Symbol months = floor((from_march * 5 + 2) / 153);
  const Symbol is_early = less(9, months);
  const Symbol year = years + era * 400 + when(is_early, 1, 0);
  if (part == DatePart::year) return year;
  if (part == DatePart::month) return when(is_early, months - 9, months + 3);
  if (part == DatePart::day) return from_march - floor((months * 153 + 2) / 5) + 1;
  return when(is_early, from_march - 305, from_march + 60 + leap_days(year));
}

}  // namespace

Symbol ln(Symbol x) { return call(Op::ln, {when(less(0, x), x)}); }

Symbol log10(Symbol x) { return call(Op::log10, {when(less(0, x), x)}); }

Symbol sqrt(Symbol x) { return call(Op::sqrt, {when(negation(less(x, 0)), x)}); }

Symbol exp(Symbol x) {
  return when(less(x, kLeastExponent), 0,
              call(Op::exp, {when(both(negation(less(x, kLeastExponent)), less(x, kLargestExponent)), x)}));
}

Symbol pow(Symbol base, Symbol power) {
  if (constant_of(power) == 2.0) return base * base;
  const Symbol exponent = power * ln(call(Op::abs, {base}));
  const Symbol is_real = either(less(0, base), equal(power, floor(power)));
  const Symbol is_moderate = both(less(kLeastExponent, exponent), less(exponent, kLargestExponent));
  const Symbol of_zero = when(less(0, power), 0, when(equal(power, 0), 1));
  const Symbol raised = call(Op::pow, {when(both(is_real, is_moderate), base), power});
  // ONNX gives 1 for a gap to the power of 0.
  const Symbol known = when(both(is_real, less(exponent, kLargestExponent)), coalesce(raised, 0));
  return when(equal(base, 0), of_zero, known);
}

Symbol round(Symbol x) {
  constexpr double kUnderHalf = 0.49999999999999994;
  return when(less(x, 0), 0 - floor(kUnderHalf - x), floor(x + kUnderHalf));
}

Symbol round_even(Symbol x) {
  const Symbol below = floor(x);
  return when(equal(x - below, 0.5), below + remainder(below, 2), round(x));
}

Symbol remainder(Symbol x, double divisor) { return x - floor(x / divisor) * divisor; }

Symbol yeo_johnson(Symbol x, double power) {
  if (power == 1) return x;
  const Symbol logarithm = log1p(call(Op::abs, {x}));
  const auto raised = [&](double own) {
    return own == 0 ? logarithm : expm1(clamped(logarithm * own, -100, 600)) / own;
  };
  return when(less(x, 0), 0 - raised(2 - power), raised(power));
}

Symbol quantile_level(Symbol x, std::span<const double> quantiles) {
  Builder& builder = *x.builder;
  std::vector<double> edges;
  std::ranges::unique_copy(quantiles, std::back_inserter(edges));
  if (edges.size() < 2) return when(less(edges[0], x), 1, when(negation(is_gap(x)), 0));
  // A number for each interval between distinct quantiles, from the places of the first and last that equal its start.
  const auto by_interval = [&](const auto& number_of) {
    Term::Intervals intervals{{edges.begin() + 1, edges.end() - 1}};
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
      const auto equal = std::ranges::equal_range(quantiles, edges[i]);
      const auto first = static_cast<double>(equal.begin() - quantiles.begin());
      intervals.values.push_back(
          builder.number(number_of(i, first, first + static_cast<double>(equal.size() - 1))).term);
    }
    return builder.add({Op::lookup, ExprType::number, {x.term}, std::move(intervals)});
  };
  const Symbol start = by_interval([&](std::size_t i, double, double) { return edges[i]; });
  const Symbol width = by_interval([&](std::size_t i, double, double) { return edges[i + 1] - edges[i]; });
  Symbol place =
      by_interval([](std::size_t, double, double last) { return last; }) + call(Op::divide, {x - start, width});
  if (edges.size() < quantiles.size())
    place = when(equal(x, start),
                 by_interval([](std::size_t, double first, double last) { return (first + last) / 2; }), place);
  const Symbol inside = place / static_cast<double>(quantiles.size() - 1);
  return when(negation(less(edges.front(), x)), 0, when(negation(less(x, edges.back())), 1, inside));
}

// The deviate is a smooth function of √(−2 ln tail), which 28 terms give to 10⁻¹¹.
Symbol probit(Symbol level) {
  const double low = std::sqrt(-2 * std::log(0.5));
  const double half = (std::sqrt(-2 * std::log(kLeastLevel)) - low) / 2;
  const std::vector<double> coefficients =
      interpolate(28, [&](double u) { return probit(std::exp(-std::pow(low + half * (u + 1), 2) / 2)); });
  const Symbol tail = clamped(when(less(level, 0.5), level, 1 - level), kLeastLevel, 0.5);
  const Symbol u = (call(Op::sqrt, {call(Op::ln, {tail}) * -2}) - (low + half)) / half;
  Symbol deviate = level.builder->number(coefficients.back());
  for (std::size_t i = coefficients.size() - 1; i-- > 0;) deviate = deviate * u + coefficients[i];
  return when(less(level, 0.5), deviate, when(equal(level, 0.5), 0, 0 - deviate));
}

Symbol date_part(Symbol time, DatePart part) {
  using enum DatePart;
  const Symbol date = floor(time / kDayTicks);
  const Symbol seconds = (time - date * kDayTicks) / 1e6;
  const Symbol from_monday = remainder(date + 3, 7);
  const auto wave = [&](DatePart sine, Symbol turns) {
    return call(part == sine ? Op::sin : Op::cos, {turns * (2 * std::numbers::pi)});
  };
  switch (part) {
    case days:
      return date + seconds / 86'400;
    case weekday:
      return from_monday + 1;
    case week:  // It belongs to the year of its Thursday.
      return floor((calendar_part(date + 3 - from_monday, day_of_year) - 1) / 7) + 1;
    case month_sin:
    case month_cos:
      return wave(month_sin, (calendar_part(date, month) - 1) / 12);
    case weekday_sin:
    case weekday_cos:
      return wave(weekday_sin, from_monday / 7);
    case day_of_year_sin:
    case day_of_year_cos:
      return wave(day_of_year_sin,
                  (calendar_part(date, day_of_year) - 1) / (leap_days(calendar_part(date, year)) + 365));
    case hour:
      return seconds / 3600;
    case minute:
      return remainder(floor(seconds / 60), 60);
    case second:
      return remainder(floor(seconds), 60);
    case hour_sin:
    case hour_cos:
      return wave(hour_sin, seconds / 86'400);
    default:
      return calendar_part(date, part);
  }
}

}  // namespace tamis
