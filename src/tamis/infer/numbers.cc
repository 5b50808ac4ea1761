#include "tamis/infer/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "tamis/table/column.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kLongestNumber = 400;  // The largest double, written out in full, has 309 digits.
constexpr std::size_t kLongestUnit = 18;
constexpr auto kSigns = std::to_array<std::string_view>(
    {"$", "€", "£", "¥", "₹", "₩", "₽", "R$", "US$", "HK$", "NT$", "USD", "EUR", "GBP", "CNY", "RMB", "JPY", "CHF"});

std::string_view eat_currency(std::string_view& text) {
  const std::string_view sign = leading_currency(text);
  if (!sign.empty() && eat(text, sign)) eat(text, " ");
  return sign;
}

// Digits, and the marks between them.
std::string_view eat_body(std::string_view& text) {
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const bool before_digit = end + 1 < text.size() && is_digit(text[end + 1]);
    const bool separates = text[end] == ',' || (end > 0 && (text[end] == ' ' || text[end] == '\''));
    if (!is_digit(text[end]) && text[end] != '.' && !(separates && before_digit)) break;
  }
  const std::string_view body = text.substr(0, end);
  text.remove_prefix(end);
  return body;
}

std::optional<int> eat_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!eat(rest, "e") && !eat(rest, "E")) return std::nullopt;
  const bool negative = eat(rest, "-");
  if (!negative) eat(rest, "+");
  int exponent = 0;
  std::size_t digits = 0;
  for (; digits < std::min<std::size_t>(rest.size(), 3) && is_digit(rest[digits]); ++digits) {
    exponent = exponent * 10 + (rest[digits] - '0');
  }
  if (digits == 0) return std::nullopt;
  text = rest.substr(digits);
  return negative ? -exponent : exponent;
}

bool is_unit(std::string_view text) {
  if (text.empty()) return true;
  const char first = text[0];
  const bool starts_well = is_letter(first) || first == '%' || first == '$' || !is_ascii(text.substr(0, 1));
  if (text.ends_with("m2") || text.ends_with("m3")) text.remove_suffix(1);
  return starts_well && text.size() <= kLongestUnit && std::ranges::none_of(text, is_digit);
}

// Whether the digits before the decimal mark are plain, or grouped by one separator in threes. Commas may also group in
// twos before the last three, as in India.
bool is_well_grouped(std::string_view whole) {
  const auto first = static_cast<std::size_t>(std::ranges::find_if_not(whole, is_digit) - whole.begin());
  if (first == whole.size()) return true;
  if (first == 0 || first > 3 || whole[0] == '0') return false;
  const char separator = whole[first];
  const auto fits = [&](std::size_t period) {
    for (std::size_t from_end = 0, next = 3; from_end < whole.size(); ++from_end) {
      const char c = whole[whole.size() - 1 - from_end];
      if (from_end == next ? c != separator : !is_digit(c)) return false;
      next += from_end == next ? period : 0;
    }
    return true;
  };
  return fits(4) || (separator == ',' && fits(3));
}

std::optional<Number> value_of(std::string_view body, char decimal, bool negative, std::optional<int> exponent) {
  std::size_t mark = 0;
  while (mark < body.size() && body[mark] != decimal) ++mark;
  const std::string_view whole = body.substr(0, mark);
  const std::string_view fraction = body.substr(std::min(mark + 1, body.size()));
  if (!std::ranges::all_of(fraction, is_digit) || !is_well_grouped(whole) || whole.size() + fraction.size() == 0) {
    return std::nullopt;
  }
  // Digits that are exact as a double, over an exact power of ten, are correctly rounded (Clinger, 1990).
  static constexpr auto kPowers =
      std::to_array<double>({1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14});
  if (!exponent && body.size() <= kPowers.size()) {
    std::int64_t digits = 0;
    for (const char c : body) digits = is_digit(c) ? digits * 10 + (c - '0') : digits;
    const double size = static_cast<double>(digits) / kPowers[fraction.size()];
    return Number{negative ? -size : size,
                  mark < body.size() ? std::nullopt : std::optional(negative ? -digits : digits)};
  }
  std::array<char, kLongestNumber + 16> plain;
  char* end = plain.data();
  if (negative) *end++ = '-';
  end = std::ranges::copy_if(whole, end, is_digit).out;
  Number number;
  if (std::int64_t value = 0; mark == body.size() && !exponent &&
                              std::from_chars(plain.data(), end, value).ec == std::errc() && value != kIntegerGap) {
    number.whole = value;
  }
  *end++ = '.';
  end = std::ranges::copy(fraction, end).out;
  *end++ = 'e';
  end = std::to_chars(end, end + 8, exponent.value_or(0)).ptr;
  fast_float::from_chars(plain.data(), end, number.real);
  return number;
}

bool is_infinity(std::string_view text) {
  const auto is = [&](std::string_view word) { return std::ranges::equal(text, word, {}, to_lower); };
  return is("inf") || is("infinity") || is("∞");
}

}  // namespace

bool starts_as_word(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && to_lower(text[0]) != 'i' &&
         std::ranges::none_of(kSigns, [&](std::string_view sign) { return text[0] == sign[0]; });
}

std::string_view leading_currency(std::string_view text) {
  if (text.empty() || is_digit(text[0]) || text[0] == '-') return {};
  const auto* sign = std::ranges::find_if(
      kSigns, [&](std::string_view known) { return text[0] == known[0] && text.starts_with(known); });
  return sign == kSigns.end() ? std::string_view() : *sign;
}

std::string_view narrow(std::string_view text, std::string& storage) {
  // Every character that changes starts with one of these bytes. Ideographs do not.
  const auto may_change = [](char c) { return c == '\xc2' || c == '\xe2' || c == '\xe3' || c == '\xef'; };
  if (std::ranges::none_of(text, may_change)) return text;
  storage.clear();
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const char32_t character = next_character(text, offset);
    if (character >= U'！' && character <= U'～') {
      storage += static_cast<char>(character - U'！' + U'!');
    } else if (std::u32string_view(U"\u00a0\u2009\u202f\u3000").find(character) != std::u32string_view::npos) {
      storage += ' ';
    } else if (character == U'\u2212' || character == U'\u2013') {
      storage += '-';
    } else if (character == U'\u2019') {
      storage += '\'';
    } else {
      storage += character == U'￥' ? "¥" : text.substr(start, offset - start);
    }
  }
  return storage;
}

std::optional<NumberText> scan_number(std::string_view text, int shift) {
  if (text.empty() || text.size() > kLongestNumber || starts_with_ideograph(text)) return std::nullopt;
  std::string storage;
  text = narrow(text, storage);
  // Accountants put a loss in brackets, with the currency sign inside or before them.
  std::string_view currency = eat_currency(text);
  const bool bracketed = text.size() > 2 && text.back() == ')' && eat(text, "(");
  if (bracketed) text.remove_suffix(1);
  bool negative = bracketed || eat(text, "-");
  const bool plus = !negative && eat(text, "+");
  if (currency.empty()) currency = eat_currency(text);
  if (is_infinity(text)) {
    const Number infinite{(negative ? -1 : 1) * std::numeric_limits<double>::infinity()};
    return NumberText{infinite, infinite};
  }
  const std::string_view body = eat_body(text);
  if (body.empty()) return std::nullopt;
  const bool only_digits = std::ranges::all_of(body, is_digit);
  const bool may_be_code = only_digits && !negative && text.size() > 1 && text[0] == 'E' && is_digit(text[1]);
  std::optional<int> exponent = eat_exponent(text);
  if (!negative && !only_digits && text == "-") negative = eat(text, "-");
  const bool is_spaced = eat(text, " ");
  if (!is_unit(text)) return std::nullopt;
  if (text == "%") shift -= 2;
  if (shift != 0) exponent = exponent.value_or(0) + shift;

  NumberText number{value_of(body, '.', negative, exponent), value_of(body, ',', negative, exponent)};
  if (!number.point && !number.comma) return std::nullopt;
  for (const std::string_view part : {currency, text}) {
    for (const char c : part) number.unit += c;
  }
  number.is_spaced = is_spaced;
  if (number.point && number.unit.empty() && !negative && body.size() > 1 && body[0] == '0' && is_digit(body[1])) {
    number.padded_to = static_cast<std::uint16_t>(std::min(body.find('.'), body.size()));
    number.fraction_digits = static_cast<std::uint16_t>(body.size() - number.padded_to);
  }
  const bool is_telephone = plus && body.size() > 9;
  number.code = number.padded_to > 0 || (may_be_code && number.unit.empty()) ||
                (only_digits && !exponent && number.point && (!number.point->whole || is_telephone));
  return number;
}

}  // namespace tamis
