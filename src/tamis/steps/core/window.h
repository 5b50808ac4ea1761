#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tamis/stats/timeline.h"
#include "tamis/table/batch.h"

namespace tamis {

// What a window must know of a table's other batches, to be applied to one of them.
struct WindowCarry {
  std::map<std::string, GapRuns> columns;
  std::vector<std::size_t> first_rows = {0};  // Of each batch, as it reaches the step.

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const auto& entry : columns) total += entry.second.bytes();
    return total;
  }
};

// The side of a step whose result for a row depends on other rows. Such a step takes either the whole table as one
// batch, or numbered batches with a carry.
class Window {
 public:
  virtual ~Window() = default;

  // The position of the column within whose groups it reads.
  virtual std::optional<std::size_t> group() const = 0;

  // Gets each batch in turn, before any is applied. False means that they are not in order of time.
  virtual bool carry_over(const Batch& batch, WindowCarry& carry) const = 0;
};

}  // namespace tamis
