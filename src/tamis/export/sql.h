// A recipe as one SELECT.
#pragma once

#include <string>
#include <string_view>

#include "tamis/recipe/recipe.h"

namespace tamis {

// `dialect` is "duckdb", "postgres", "sqlite" or "spark". `table` holds typed columns, and dots part its schema from
// its name. A step that the engine cannot express is an error that names it, and so is a query beyond the engine's
// limits.
std::string to_sql(const Recipe& recipe, std::string_view table, std::string_view dialect = "duckdb");

}  // namespace tamis
