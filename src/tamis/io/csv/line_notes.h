// What became of the lines of a text that are no ordinary rows.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tamis/io/read.h"

namespace tamis {

// Lines of one sort, and the numbers of the first few.
struct LineList {
  static constexpr std::size_t kMostListed = 100;

  std::size_t count = 0;
  std::vector<std::size_t> first;  // Rising.

  void add(std::size_t line);
  void merge(const LineList& later);
  // "line 3", or "lines 3, 4 and 7 more".
  std::string describe(std::size_t most) const;
};

struct LineNotes {
  Findings skipped;   // Notes, totals and repeats of the header, each by itself.
  LineList gap_rows;  // Those with rows below them, whether they were kept or not.
  LineList empty_lines;
  LineList comments;
  LineList bad_rows;
  bool has_trailing_gap_rows = false;

  bool is_empty() const;
  void merge(const LineNotes& later);
  void describe(GapRows rule, std::size_t width, Findings& findings) const;
};

}  // namespace tamis
