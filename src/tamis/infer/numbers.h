// One cell as a number, however people write it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tamis/base/ascii.h"

namespace tamis {

// Takes `prefix` off the text, if it starts with it.
constexpr bool eat(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  text.remove_prefix(is_there ? prefix.size() : 0);
  return is_there;
}

// The sign or code of a currency with which the text starts, or nothing.
std::string_view leading_currency(std::string_view text);

// Full-width digits, letters and signs as ASCII, and every kind of space, minus or apostrophe as the plain one. The
// result is `text` or `storage`.
std::string_view narrow(std::string_view text, std::string& storage);

struct Number {
  double real = 0;                    // Correctly rounded.
  std::optional<std::int64_t> whole;  // If it is written without a fraction, and fits.
};

// A cell's value if the decimal mark is a point, and if it is a comma. At least one is present. The other mark, a space
// or an apostrophe may group thousands. A percentage is divided by 100.
struct NumberText {
  std::optional<Number> point;
  std::optional<Number> comma;
  std::string unit;  // A currency sign, "%", or a short suffix without digits.
  // Reading it as a number would lose something: leading zeros, digits beyond 64 bits, or the letter of 2E10.
  bool code = false;
  bool is_spaced = false;             // A space stands before its unit.
  std::uint16_t padded_to = 0;        // The digits before its point, if they start with a zero that is not needed.
  std::uint16_t fraction_digits = 0;  // Only for such a number.

  const std::optional<Number>& with(char decimal) const { return decimal == ',' ? comma : point; }
};

// `text` is trimmed. The value is multiplied by ten to the power of `shift`, with one rounding.
std::optional<NumberText> scan_number(std::string_view text, int shift = 0);

// A quick sign that text is no number, with or without a mark: its first letter starts no currency, and not "inf".
bool starts_as_word(std::string_view text);

}  // namespace tamis
