// Small pieces of English for messages and reasons.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "tamis/base/message.h"

namespace tamis {

// 1234567 as "1,234,567".
std::string grouped(std::size_t number);

// "1 row", "1,460 rows".
std::string counted(std::size_t number, std::string_view one, std::string_view many = {});

// A measurement to about five digits, without an exponent at everyday sizes.
std::string rounded(double value);

// A size such as 512MB, 1.5 GB or 20000, in powers of 1,024. Anything else is a wrong call, which is blamed on `what`.
std::size_t bytes_of(const Message& what, std::string_view word);

// A user's text made safe for one line of a terminal: control characters are spelt out.
std::string printable(std::string_view text);

// The same in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// "a, b, c and 4 more".
std::string listed(std::span<const std::string> items, std::size_t most);

// ` Did you mean "price"?` if one of `known` is near `word`; otherwise `lead` and a short list of them.
std::string suggestion(std::string_view word, std::span<const std::string> known, std::string_view lead);

// The position of `word` among `choices`. Anything else is a wrong call, which is blamed on `what`.
std::size_t choose(const Message& what, std::string_view word, std::span<const std::string_view> choices);

}  // namespace tamis
