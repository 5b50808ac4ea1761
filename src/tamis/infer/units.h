// What the unit beside a number says about its value.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tamis {

// A unit as a power of ten and the rest: 万元 is 10⁴ with nothing left, $k is 10³ of $, and kg is just kg.
struct Multiple {
  int exponent = 0;
  std::string base;
};

Multiple split_unit(std::string_view unit);

// The Chinese multiples, and the letters k and w that stand for two of them. A word comes before those that it starts
// with.
std::vector<std::string> chinese_multiples();

// How much of the unit is one: 0.01 for %, 10,000 for 万 or 万元, 1,000 for k. It is 1 for a unit that does not
// multiply.
double unit_factor(std::string_view unit);

bool is_currency(std::string_view unit);

// Where this unit is written, so is a decimal point.
bool implies_decimal_point(std::string_view unit);

// A point of the compass, which stands for a sign.
bool is_direction(std::string_view unit);

}  // namespace tamis
