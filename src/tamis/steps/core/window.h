#pragma once

#include <any>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/stats/timeline.h"
#include "tamis/table/batch.h"

namespace tamis {

// The cause of the finding that counts rows before which no target is known.
inline constexpr std::string_view kWithoutPast = "without a past";

// What a window must know of a table's other batches, to be applied to one of them.
struct WindowCarry {
  std::map<std::string, GapRuns> columns;
  std::vector<std::size_t> first_rows = {0};  // Of each batch, as it reaches the step.
  // For lags: the columns that they read, batch by batch; and after the last, what the step has made of those.
  std::vector<Batch> parts;
  std::size_t part_bytes = 0;
  std::any settled;

  std::size_t bytes() const {
    std::size_t total = part_bytes;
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
  // After the last batch.
  virtual void settle(WindowCarry& /*carry*/, const Job& /*job*/) const {}

  // If so, new rows must have `Batch::target`, in which any cell may be a gap.
  virtual bool reads_target() const { return false; }
};

}  // namespace tamis
