// The century of years that are written with two digits.
#pragma once

#include <bitset>
#include <optional>

namespace tamis {

// The first of the hundred years in which a column's years lie, or nothing if they do not show it.
//
// The years of a table form a run, which the longest stretch of unused ones breaks. A run that ends by 35 ends in this
// century, and one that ends from 50 on in the last. Today's date plays no part, so a table always reads the same.
std::optional<int> find_first_year(const std::bitset<100>& used);

}  // namespace tamis
