// A tree that Tamis grew, for people and for other programs.
#pragma once

#include <span>
#include <string>

#include "tamis/evaluate/table_dataset.h"
#include "tamis/models/tree/tree.h"

namespace tamis {

struct NamedTree {
  const Tree* tree;
  std::span<const StudyColumn> columns;
  std::span<const std::string> classes;  // Empty for numbers.
  bool rounds_thresholds = false;
};

// A line for each node, with its condition, its prediction and its rows.
std::string tree_rules(const NamedTree& named);
std::string tree_graphviz(const NamedTree& named);
// A flat list of nodes, so that depth is no problem for its readers.
std::string tree_json(const NamedTree& named);

}  // namespace tamis
