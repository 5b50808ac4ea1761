#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/message.h"

namespace tamis {

struct FormulaToken {
  enum class Type : std::uint8_t { number, text, quoted_name, word, symbol, end };

  Type type = Type::end;
  std::string value;       // Without its quotes.
  std::size_t offset = 0;  // In bytes.
  std::string key;         // Of a word or a symbol, in lower case.

  bool is_name() const { return type == Type::word || type == Type::quoted_name; }
};

// The last is of the type `end`.
std::vector<FormulaToken> formula_tokens(std::string_view formula);

// Says where in the formula the mistake is.
[[noreturn]] void fail_in_formula(std::string_view formula, std::size_t offset, const Message& mistake);

}  // namespace tamis
