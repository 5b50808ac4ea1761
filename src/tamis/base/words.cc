#include "tamis/base/words.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include "tamis/base/error.h"

#include "tamis/base/ascii.h"

namespace tamis {
namespace {

constexpr std::size_t kLongestQuote = 80;

// Levenshtein's distance between bytes, ignoring ASCII case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (to_lower(letter) == to_lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

// The code point of a leading character that changes the direction of text, or breaks its line; or else 0.
unsigned reordering_control(std::string_view text) {
  if (text.starts_with("\xd8\x9c")) return 0x61c;
  if (text.size() < 3 || text[0] != '\xe2') return 0;
  const unsigned code =
      0x2000U | (static_cast<unsigned char>(text[1]) & 0x3fU) << 6U | (static_cast<unsigned char>(text[2]) & 0x3fU);
  const bool reorders =
      code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return reorders ? code : 0;
}

}  // namespace

std::string grouped(std::size_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::size_t number, std::string_view one, std::string_view many) {
  if (number == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", grouped(number), one) : fmt::format("{} {}", grouped(number), many);
}

std::string rounded(double value) {
  if (std::abs(value) >= 1e4 && std::abs(value) < 1e15) {
    return (value < 0 ? "-" : "") + grouped(static_cast<std::size_t>(std::round(std::abs(value))));
  }
  return fmt::format("{:.5g}", value + 0.0);
}

std::size_t bytes_of(const Message& what, std::string_view word) {
  double number = 0;
  std::string unit(std::from_chars(word.data(), word.data() + word.size(), number).ptr, word.data() + word.size());
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(),
                         [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; });
  const std::size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("KMGT").find(unit[0]);
  const std::string rest = unit.substr(prefix == std::string_view::npos ? 0 : 1);
  number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
  if (std::isnan(number) || number < 1 || number > 1e18 || (!rest.empty() && rest != "B" && rest != "IB"))
    misuse("{} takes a size such as 20000, 50KB or 2GB, not {}", what, in_quotes(word));
  return static_cast<std::size_t>(number);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n') {
      safe += "\\n";
    } else if (byte < 0x20 || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xa0) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[++i]));
    } else if (const unsigned code = reordering_control(text.substr(i))) {
      safe += fmt::format("\\u{:04x}", code);
      i += code < 0x800 ? 1 : 2;
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::string in_quotes(std::string_view text) {
  if (text.size() <= kLongestQuote) return '"' + printable(text) + '"';
  std::size_t end = kLongestQuote;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return '"' + printable(text.substr(0, end)) + "…\"";
}

std::string listed(std::span<const std::string> items, std::size_t most) {
  if (items.size() <= most) return fmt::format("{}", fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.first(most), ", "), grouped(items.size() - most));
}

std::string suggestion(std::string_view word, std::span<const std::string> known, std::string_view lead) {
  word = word.substr(0, kLongestQuote);
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(1, (word.size() + 1) / 3) + 1;
  for (const std::string& candidate : known) {
    std::size_t distance = edit_distance(word, std::string_view(candidate).substr(0, kLongestQuote));
    const bool is_part = candidate.find(word) != std::string::npos;
    if (is_part && word.size() >= 3) distance = std::min<std::size_t>(distance, 2);
    if (!is_part && distance >= word.size()) continue;
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return fmt::format(" Did you mean {}?", in_quotes(*nearest));
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const std::string& name : known) names.push_back(in_quotes(name));
  return names.empty() ? "" : fmt::format(" {} {}.", lead, listed(names, 14));
}

std::size_t choose(const Message& what, std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end()) misuse("{} must be one of {}, not {}", what, fmt::join(choices, ", "), in_quotes(word));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace tamis
