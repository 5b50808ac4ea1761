#include "tamis/infer/units.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Power = std::pair<std::string_view, int>;

constexpr auto kChinese = std::to_array<Power>(
    {{"万亿", 12}, {"千万", 7}, {"百万", 6}, {"万", 4}, {"萬", 4}, {"亿", 8}, {"億", 8}, {"千", 3}, {"百", 2}});
// These count only by themselves or before a currency or a stroke, since k also starts kg.
constexpr auto kLatin = std::to_array<Power>({{"k", 3},
                                              {"w", 4},
                                              {"m", 6},
                                              {"b", 9},
                                              {"mn", 6},
                                              {"bn", 9},
                                              {"thousand", 3},
                                              {"million", 6},
                                              {"billion", 9},
                                              {"lakh", 5},
                                              {"lac", 5},
                                              {"crore", 7},
                                              {"cr", 7}});

}  // namespace

Multiple split_unit(std::string_view unit) {
  const std::string_view currency = leading_currency(unit);
  unit.remove_prefix(currency.size());
  Multiple multiple;
  const auto take = [&](const Power& power) {
    multiple.exponent = power.second;
    unit.remove_prefix(power.first.size());
  };
  const auto* chinese =
      std::ranges::find_if(kChinese, [&](const Power& power) { return unit.starts_with(power.first); });
  const auto* latin = std::ranges::find_if(kLatin, [&](const Power& power) {
    if (!std::ranges::equal(unit.substr(0, power.first.size()), power.first, {}, to_lower)) return false;
    const std::string_view rest = unit.substr(power.first.size());
    return rest.empty() || is_currency(rest) || (rest.starts_with('/') && power.second == 3);
  });
  if (chinese != kChinese.end() || latin != kLatin.end()) take(chinese != kChinese.end() ? *chinese : *latin);
  if (unit.starts_with("元")) unit.remove_prefix(std::string_view("元").size());
  multiple.base.append(currency).append(unit);
  return multiple;
}

std::vector<std::string> chinese_multiples() {
  std::vector<std::string> words(kChinese.size());
  std::ranges::transform(kChinese, words.begin(), &Power::first);
  words.insert(words.end(), {"k", "K", "w", "W"});
  return words;
}

double unit_factor(std::string_view unit) {
  if (unit.empty()) return 1;
  if (unit.starts_with('%') || unit.starts_with("‰")) return unit[0] == '%' ? 0.01 : 0.001;
  return std::pow(10.0, split_unit(unit).exponent);
}

bool is_currency(std::string_view unit) { return unit == "元" || (!unit.empty() && leading_currency(unit) == unit); }

bool implies_decimal_point(std::string_view unit) {
  constexpr auto kWithCommas = std::to_array<std::string_view>({"€", "₽", "R$", "EUR", "CHF"});
  if (const std::string_view currency = leading_currency(unit); !currency.empty())
    return std::ranges::count(kWithCommas, currency) == 0;
  std::size_t offset = 0;
  return !unit.empty() && is_ideograph(next_character(unit, offset));
}

bool is_direction(std::string_view unit) {
  return unit == "S" || unit == "°S" || unit == "°W" || unit == "° S" || unit == "° W";
}

}  // namespace tamis
