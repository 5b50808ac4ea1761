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
  // Whether something after the name could stand for that column.
  bool mentions(std::string_view column) const;
  // `column` gets each name as the formula spells it. Empty text in the result is a gap.
  Expr expression(const std::function<Expr(const std::string& name)>& column) const;

 private:
  std::string text_;
  std::vector<FormulaToken> tokens_;
};

}  // namespace tamis
