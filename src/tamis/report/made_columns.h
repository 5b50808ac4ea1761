#pragma once

#include <map>
#include <string>

#include "tamis/recipe/chain.h"

namespace tamis {

// What each column that a step adds holds, in a phrase or as its formula, by the column's name.
std::map<std::string, std::string> describe_made_columns(const Chain& chain);

}  // namespace tamis
