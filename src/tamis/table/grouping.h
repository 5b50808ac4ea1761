// The rows of each level of a column.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

struct Grouping {
  std::vector<std::string> names;   // Sorted by code point. The empty name is that of blank cells.
  std::vector<std::size_t> starts;  // Of each name's rows, and then their end.
  Buffer<std::uint32_t> rows;

  explicit Grouping(const Levels& levels);
};

// Remembers the last, for the many columns that are grouped by one.
class GroupingCache {
 public:
  // Null if there are more than `most` groups.
  std::shared_ptr<const Grouping> of(const Levels& levels, std::size_t most);

 private:
  std::mutex mutex_;
  Levels last_;
  std::shared_ptr<const Grouping> grouping_;
};

}  // namespace tamis
