#include "tamis/infer/units.h"

#include <algorithm>
#include <array>

#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {

double unit_factor(std::string_view unit) {
  using Multiple = std::pair<std::string_view, double>;
  constexpr auto kPrefixes = std::to_array<Multiple>(
      {{"%", 0.01}, {"‰", 0.001}, {"千万", 1e7}, {"百万", 1e6}, {"万", 1e4}, {"亿", 1e8}, {"千", 1e3}, {"百", 100}});
  constexpr auto kLetters = std::to_array<Multiple>({{"k", 1e3}, {"w", 1e4}, {"m", 1e6}, {"b", 1e9}});
  for (const std::string_view currency : {"$", "€", "£", "¥"}) {
    if (unit.starts_with(currency)) unit.remove_prefix(currency.size());
  }
  for (const auto& [prefix, factor] : kPrefixes) {
    if (unit.starts_with(prefix)) return factor;
  }
  for (const auto& [letter, factor] : kLetters) {
    if (std::ranges::equal(unit, letter, {}, to_lower)) return factor;
  }
  return 1;
}

bool is_currency(std::string_view unit) {
  return unit == "$" || unit == "€" || unit == "£" || unit == "¥" || unit == "元";
}

bool implies_decimal_point(std::string_view unit) {
  std::size_t offset = 0;
  return unit == "$" || unit == "£" || unit.starts_with("¥") ||
         (!unit.empty() && is_ideograph(next_character(unit, offset)));
}

}  // namespace tamis
