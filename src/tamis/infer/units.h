// What the unit beside a number says about its value.
#pragma once

#include <string_view>

namespace tamis {

// How much of the unit is one: 0.01 for %, 10,000 for 万 or 万元, 1,000 for k. It is 1 for a unit that does not
// multiply.
double unit_factor(std::string_view unit);

bool is_currency(std::string_view unit);

// Where this unit is written, so is a decimal point.
bool implies_decimal_point(std::string_view unit);

}  // namespace tamis
