// The operations on text. Where only the first operand varies, each is worked out once for each of its levels.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tamis/expr/expression.h"

namespace tamis {

// An operation that would make a longer text is an error.
inline constexpr std::size_t kLongestMadeText = std::size_t{1} << 20U;

Column apply_text_function(const ExprNode& node, std::span<const Column> operands, std::size_t rows);

// Without any of those bytes at its start or its end.
std::string_view without_ends(std::string_view text, std::string_view unwanted);
// A plain decimal number between any spaces, or else a gap.
double parse_number(std::string_view text);
// Changes each character by itself.
void append_in_case(std::string_view text, bool is_upper, std::string& out);

}  // namespace tamis
