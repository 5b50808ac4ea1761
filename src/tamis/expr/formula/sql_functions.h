#pragma once

#include <string>
#include <vector>

#include "tamis/expr/expression.h"

namespace tamis::sql {

// One of DuckDB's scalar functions, by its name in lower case. An unknown name is an error that gives the nearest.
Expr call_function(const std::string& name, std::vector<Expr> arguments);

// Whether the function gives a part of a date as the clocks showed it, such as its hour.
bool reads_calendar(const std::string& name);

// `pattern` is literal text, in which % stands for any text and _ for any character.
Expr like(const Expr& x, const Expr& pattern, bool ignores_case);

}  // namespace tamis::sql
