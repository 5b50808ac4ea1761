// SQL's rules for types: NULL, conversions, and the operators that take values of any type.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tamis/expr/expression.h"

namespace tamis::sql {

// It takes the type of what it meets, and is a number by itself.
const Expr& null();
Expr truth(bool value);

// The text or the number of a literal. Anything else is an error, which says that `what` must be one.
std::string literal_text(const Expr& x, std::string_view what);
double literal_number(const Expr& x, std::string_view what);

// What SQL converts by itself: NULL, literal text, and conditions. Anything else is left as it is.
Expr coerce(const Expr& x, ExprType type);
// TRY_CAST to a type's name in lower case.
Expr cast(const Expr& x, std::string_view type);

// As `expr::call`, with coerced operands.
Expr call(Op op, std::vector<Expr> operands);
// One of = == <> != < <= > >=.
Expr compare(std::string_view sign, const Expr& a, const Expr& b);
// Each condition has a value, and one more value is for all other rows.
Expr case_of(std::span<const Expr> conditions, std::vector<Expr> values);
Expr coalesce(std::vector<Expr> values);
// LEAST or GREATEST, which skip gaps.
Expr extreme(Op op, std::vector<Expr> values);

}  // namespace tamis::sql
