// A tree that Tamis grew, drawn.
#pragma once

#include <string>

#include "tamis/evaluate/tree_rules.h"

namespace tamis {

// A line for each node, with its condition, its prediction and its rows.
std::string tree_rules(const NamedTree& named);
std::string tree_graphviz(const NamedTree& named);

}  // namespace tamis
