#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/expr/expression.h"
#include "tamis/expr/formula/tokens.h"

namespace tamis {

inline constexpr std::size_t kLongestFormula = 20'000;  // Bytes.
inline constexpr std::size_t kDeepestFormula = 100;

// A column's name, an equals sign, and one of SQL's scalar expressions. A mistake is an error that gives its place.
class Formula {
 public:
  // It checks the length and the name.
  explicit Formula(std::string text);

  const std::string& name() const { return tokens_[0].value; }
  // The text after the equals sign.
  std::string_view body() const { return std::string_view(text_).substr(tokens_[2].offset); }
  // What follows the name, and could stand for a column. Each is folded.
  std::vector<std::string> names() const;
  // Those that are used for more than their calendar, as in hour(t) or extract(hour from t).
  std::vector<std::string> instants() const;
  bool mentions(std::string_view column) const;
  // `column` gets each name as the formula spells it. Empty text in the result is a gap.
  Expr expression(const std::function<Expr(const std::string& name)>& column) const;

 private:
  std::string text_;
  std::vector<FormulaToken> tokens_;
};

// A column's name, and a text, as a formula spells them.
std::string sql_name(std::string_view name);
std::string sql_text(std::string_view text);

}  // namespace tamis
