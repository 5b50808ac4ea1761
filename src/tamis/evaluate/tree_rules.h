// A tree that Tamis grew, as conditions on named columns.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/models/dataset.h"
#include "tamis/models/tree/tree.h"

namespace tamis {

struct NamedTree {
  const Tree* tree;
  std::span<const ModelColumn> columns;
  std::span<const std::string> classes;  // Empty for numbers.
  bool rounds_thresholds = false;
};

struct TreeLine {
  Branch branch;
  std::size_t parent = 0;  // Among the lines.
  std::size_t depth = 0;
  bool is_last = true;     // Of its parent's branches.
  bool takes_gaps = true;  // They reach it from its parent.
};

// Depth first.
std::vector<TreeLine> lines_of(const Tree& tree);

// "area ≤ 80 or a gap".
std::string condition_of(const NamedTree& named, const TreeLine& line);
// The prediction and the rows: "yes (12 of 20 rows)".
std::string outcome_of(const NamedTree& named, std::size_t node);

// A flat list of nodes, so that depth is no problem for its readers.
std::string tree_json(const NamedTree& named);

}  // namespace tamis
